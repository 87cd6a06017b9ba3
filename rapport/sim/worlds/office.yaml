rooms:
  lobby: {box: [0, 3, 4, 8], aliases: [reception, entrance]}
  hall: {box: [4, 4.5, 17, 6.5], aliases: [corridor, hallway]}
  north office: {box: [4, 6.5, 8, 11]}
  meeting room: {box: [8, 6.5, 13, 11], aliases: [conference room]}
  kitchen: {box: [13, 6.5, 17, 11], aliases: [break room]}
  south office: {box: [4, 0, 8, 4.5]}
  lab: {box: [8, 0, 14, 4.5], aliases: [laboratory]}
  bathroom: {box: [14, 0, 17, 4.5]}
  library: {box: [0, 8, 4, 11]}
  storage room: {box: [0, 0, 4, 3], aliases: [storeroom]}
doors:
  - {between: [lobby, hall], width: 1.4}
  - [hall, north office]
  - [hall, meeting room]
  - [hall, kitchen]
  - [hall, south office]
  - [hall, lab]
  - [hall, bathroom]
  - [lobby, library]
  - [lobby, storage room]
  - {between: [meeting room, kitchen], at: [13, 7.6]}
  - {between: [south office, lab], at: [8, 3.3], width: 0.9}
places:
  charger: [13.1, 3.6]
  printer: [7.2, 7.4]
objects:
  - {kind: sofa, colour: teal, at: [0.5, 5.5]}
  - {kind: plant, at: [0.4, 7.5]}
  - {kind: plant, at: [3.5, 3.5]}
  - {kind: fire extinguisher, at: [8.2, 6.3]}
  - {kind: bin, at: [16.6, 4.85]}
  - {kind: desk, at: [6, 10.5], yaw_deg: -90}
  - {kind: laptop, at: [6, 10.5, 0.74], yaw_deg: -90}
  - {kind: chair, colour: red, at: [5.6, 9.8], yaw_deg: 90}
  - {kind: shelf, at: [4.25, 8.5]}
  - {kind: backpack, colour: blue, at: [7.6, 10.5], yaw_deg: 180}
  - {kind: table, at: [9.9, 9.4], yaw_deg: 90}
  - {kind: table, at: [11.1, 9.4], yaw_deg: 90}
  - {kind: chair, colour: black, at: [9.9, 10.2], yaw_deg: -90}
  - {kind: chair, colour: black, at: [11.1, 10.2], yaw_deg: -90}
  - {kind: chair, colour: black, at: [9.9, 8.7], yaw_deg: 90}
  - {kind: chair, colour: black, at: [11.1, 8.7], yaw_deg: 90}
  - {kind: tv, at: [8.3, 9.4]}
  - {kind: fridge, at: [16.5, 10.55], yaw_deg: -90}
  - {kind: counter, at: [15.3, 10.6], yaw_deg: -90}
  - {kind: sink, at: [14.1, 10.65], yaw_deg: -90}
  - {kind: mug, colour: red, at: [15.1, 10.5, 0.9]}
  - {kind: microwave, at: [15.75, 10.65], yaw_deg: -90}
  - {kind: table, at: [16.45, 8.2]}
  - {kind: bottle, at: [16.4, 8.3, 0.74]}
  - {kind: bin, colour: green, at: [13.4, 10.6]}
  - {kind: desk, at: [6, 0.5], yaw_deg: 90}
  - {kind: chair, colour: green, at: [6.3, 1.2], yaw_deg: -90}
  - {kind: mug, colour: blue, at: [5.6, 0.6, 0.74]}
  - {kind: lamp, at: [4.4, 0.4]}
  - {kind: shelf, at: [4.25, 2.4]}
  - {kind: desk, colour: white, at: [9.4, 0.5], yaw_deg: 90}
  - {kind: desk, colour: white, at: [11.2, 0.5], yaw_deg: 90}
  - {kind: laptop, at: [9.4, 0.5, 0.74], yaw_deg: 90}
  - {kind: monitor, at: [11.2, 0.45], yaw_deg: 90}
  - {kind: cone, at: [9.6, 2.6]}
  - {kind: box, at: [13.5, 0.5]}
  - {kind: ball, at: [12.7, 1.7]}
  - {kind: toilet, at: [14.7, 0.45], yaw_deg: 90}
  - {kind: toilet, at: [16.2, 0.45], yaw_deg: 90}
  - {kind: sink, at: [16.7, 2.8], yaw_deg: 180}
  - {kind: shelf, at: [1.0, 10.75], yaw_deg: -90}
  - {kind: shelf, at: [2.0, 10.75], yaw_deg: -90}
  - {kind: armchair, colour: maroon, at: [3.45, 10], yaw_deg: 180}
  - {kind: lamp, at: [0.4, 8.5]}
  - {kind: shelf, at: [0.25, 1.5]}
  - {kind: box, at: [3.5, 0.5]}
  - {kind: box, at: [3.5, 1.1], yaw_deg: 20}
  - {kind: box, at: [1.2, 0.4]}
  - kind: person
    at: [3.5, 7.4]
    yaw_deg: -130
    walk: {to: [[7, 5.5], [11.5, 7.6], [15, 9]], when: followed}
start: [2, 5.5, 0]
humanoid: [12.5, 10.4, -90]
