"""What user interfaces may see of the robot and its world. Nothing here can change either."""
