"""The MuJoCo simulator: worlds, furniture and the walking Go1."""
