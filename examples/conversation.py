"""The robot asks which office is meant, walks there and back, and after three such answers stops asking."""

from tempfile import TemporaryDirectory

from rapport import Rapport

with TemporaryDirectory() as home, Rapport(world="office", user="p01", home=home) as robot:
    for _ in range(4):
        turn = robot.say("go to the office and come back")
        print(f"{turn.outcome:6} ρ {turn.rho:.2f}  {turn.reply}")
        if turn.outcome == "asked":
            turn = robot.say("the north one")
            print(f"{turn.outcome:6} ρ {turn.rho:.2f}  {turn.reply}")
