# Does a robot that asks when it is unsure earn more trust than one that guesses?
#   rapport study run examples/study.yaml
name: asking
title: Directing a robot
consent: |
  You will direct a simulated robot round an office, and answer some questions. It takes about ten minutes.

  What you type, what the robot does and your answers are stored under a pseudonym. You can stop at any time.
  "Withdraw", at the top of the page, erases all of your data.

  (This is an example. Put the text that your ethics board approved in its place.)
design: within
conditions:
  asks: {}
  guesses: {ablate: [uncertainty]}
robot: {world: office}

practice:
  - {name: warm-up, goal: {visit: library}, time_limit_s: 120, note: Talk to the robot in your own words.}
trial_order: shuffled
trials:
  - {name: office, goal: {visit: south office}, time_limit_s: 120}
  - {name: round, goal: {visit: [north office, kitchen], avoid: meeting room}, time_limit_s: 180}

questionnaires:
  - name: background
    when: start
    title: About you
    items:
      - {name: robots, type: choice, text: "How often do you work with robots?", options: [never, sometimes, most days]}
  - name: impressions
    when: after_condition
    title: The robot in the last two tasks
    items:
      - {name: understood, type: likert, text: The robot understood what I wanted., scale: trust}
      - {name: watch, type: likert, text: I had to keep an eye on the robot., scale: trust, reverse: true}
      - {name: competent, type: differential, low: incompetent, high: competent, points: 7}
      - {name: effort, type: slider, text: "How much effort did the tasks take?", low: very little, high: very much}
  - name: comments
    items:
      - {name: comments, type: text, text: "Is there anything that you would like to tell us?", optional: true}
