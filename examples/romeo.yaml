# SoftBank's Romeo, as an example of adding a robot:
#   rapport retarget walk.bvh --robot examples/romeo.yaml
# `model` is usually a path beside this file. Each pair is [left, right], and names links or their joints.
model: package://example-robot-data/robots/romeo_description/urdf/romeo_small.urdf
hip: [LHipPitchLink, RHipPitchLink]
knee: [LKneePitchLink, RKneePitchLink]
foot: [l_ankle, r_ankle]
shoulder: [LShoulderYawLink, RShoulderYawLink]
elbow: [LElbowYawLink, RElbowYawLink]
wrist: [l_wrist, r_wrist]
# The rest is optional.
palm: [[0.08, 0, 0], [0.08, 0, 0]] # in the frame of the arm's last link
speed_limits: # rad/s, over the URDF's own, whose hips and ankles are too slow to keep up with a person
  "?Hip*": 6
  "?Ankle*": 6
