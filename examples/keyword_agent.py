"""An agent of your own. Score it with: rapport eval --agent examples.keyword_agent:KeywordAgent --quick"""


class KeywordAgent:
    def __init__(self, robot):
        self.robot = robot

    def reply(self, text):
        text = text.lower()
        rooms = sorted((room for room in self.robot.floor.rooms if room in text), key=text.index)
        if not rooms:
            return "Sorry, which room did you have in mind?"
        return self.robot.do([{"skill": "go_to", "target": room} for room in rooms]).reply
