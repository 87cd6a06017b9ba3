"""A real or a Gazebo robot, behind rosbridge. `robot.connected` opens one."""
