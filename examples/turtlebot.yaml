# A wheeled robot in Gazebo: rapport chat --config examples/turtlebot.yaml --ros ws://HOST:9090 --world MAP.yaml
ros:
  max_speed_m_s: 0.22
  max_sideways_m_s: 0  # it cannot step sideways
  min_speed_m_s: 0  # and obeys slow commands
  min_turn_rad_s: 0
