skills: [lie_down.py]
