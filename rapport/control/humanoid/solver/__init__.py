"""The retargeting solver: Gauss-Newton on many frames at once, alternating with smoothing in time."""
