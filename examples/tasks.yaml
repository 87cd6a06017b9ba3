tasks:
  - name: a plain trip
    say: go to the kitchen, but not through the meeting room
    goal: {visit: kitchen, avoid: meeting room}
  - name: which office
    say: go to the office
    ambiguous: true
    goal: {visit: south office}
  - name: a taught name
    before: [call the lab my cave, go to the library]
    restart: true
    say: go to my cave
    goal: {visit: lab, max_questions: 0}
  - name: a question
    world: home
    say: which is nearer, the kitchen or the bathroom?
    goal: {answer: bathroom, stay: true}
