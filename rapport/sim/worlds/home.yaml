rooms:
  living room: {box: [0, 0, 6, 4.5], aliases: [lounge]}
  dining room: {box: [6, 0, 10, 4.5]}
  kitchen: {box: [10, 0, 14, 4.5]}
  hall: {box: [0, 4.5, 14, 6.3], aliases: [hallway, corridor]}
  main bedroom: {box: [0, 6.3, 4.2, 10.5], aliases: [master bedroom]}
  bathroom: {box: [4.2, 6.3, 6.8, 10.5]}
  guest bedroom: {box: [6.8, 6.3, 10.6, 10.5], aliases: [guest room, spare room]}
  study: {box: [10.6, 6.3, 14, 10.5], aliases: [office]}
  laundry: {box: [14, 2.5, 16.5, 6.3], aliases: [utility room]}
doors:
  - {between: [hall, living room], width: 1.4}
  - [hall, dining room]
  - [hall, kitchen]
  - {between: [living room, dining room], at: [6, 3.3], width: 1.2}
  - {between: [dining room, kitchen], at: [10, 3.3]}
  - {between: [hall, main bedroom], at: [3.2, 6.3], width: 0.9}
  - {between: [hall, bathroom], width: 0.8}
  - {between: [hall, guest bedroom], at: [7.8, 6.3], width: 0.9}
  - {between: [hall, study], width: 0.9}
  - {between: [hall, laundry], width: 0.9}
places:
  front door: [0.7, 5.4]
  charger: [15.7, 5.5]
objects:
  - {kind: sofa, colour: steelblue, at: [0.5, 1.8]}
  - {kind: coffee table, at: [1.75, 1.8]}
  - {kind: book, at: [1.75, 1.6, 0.45]}
  - {kind: tv, at: [5.7, 1.3], yaw_deg: 180}
  - {kind: armchair, colour: yellow, at: [3, 0.5], yaw_deg: 90}
  - {kind: lamp, at: [0.35, 0.35]}
  - {kind: plant, at: [0.45, 4]}
  - {kind: ball, colour: red, at: [4.5, 1]}
  - {kind: table, at: [8, 1.5], yaw_deg: 90}
  - {kind: chair, at: [7.7, 0.75], yaw_deg: 90}
  - {kind: chair, at: [8.3, 0.75], yaw_deg: 90}
  - {kind: chair, colour: red, at: [7, 1.5]}
  - {kind: chair, colour: green, at: [9, 1.5], yaw_deg: 180}
  - {kind: bottle, at: [8, 1.5, 0.74]}
  - {kind: fridge, at: [13.55, 0.45], yaw_deg: 90}
  - {kind: counter, at: [12.35, 0.4], yaw_deg: 90}
  - {kind: sink, at: [11.2, 0.35], yaw_deg: 90}
  - {kind: counter, at: [13.6, 2.6], yaw_deg: 180}
  - {kind: mug, colour: blue, at: [12.2, 0.5, 0.9]}
  - {kind: stove, at: [13.6, 1.5], yaw_deg: 180}
  - {kind: microwave, at: [13.65, 2.95], yaw_deg: 180}
  - {kind: kettle, at: [13.6, 2.2]}
  - {kind: bin, at: [10.4, 0.4]}
  - {kind: plant, at: [10.3, 6]}
  - {kind: backpack, colour: green, at: [1.4, 6.05], yaw_deg: -90}
  - {kind: bed, at: [1.1, 9]}
  - {kind: lamp, at: [0.35, 10.15]}
  - {kind: wardrobe, at: [3.4, 10.1], yaw_deg: -90}
  - {kind: nightstand, at: [0.3, 7.9]}
  - {kind: teddy bear, at: [0.3, 7.9]}
  - {kind: toilet, at: [4.8, 10.05], yaw_deg: -90}
  - {kind: sink, at: [6.5, 9.5], yaw_deg: 180}
  - {kind: bathtub, at: [4.65, 8.3]}
  - {kind: bed, colour: olive, at: [9.7, 9.4], yaw_deg: -90}
  - {kind: chair, colour: white, at: [7.3, 10], yaw_deg: -45}
  - {kind: suitcase, at: [10.3, 7], yaw_deg: 180}
  - {kind: desk, at: [12.3, 10.05], yaw_deg: -90}
  - {kind: laptop, at: [12.3, 10, 0.74], yaw_deg: -90}
  - {kind: office chair, at: [12, 9.3], yaw_deg: 90}
  - {kind: shelf, at: [13.75, 8.2], yaw_deg: 180}
  - {kind: sink, at: [14.7, 2.85], yaw_deg: 90}
  - {kind: washing machine, at: [15.4, 2.9], yaw_deg: 90}
  - {kind: box, at: [16.1, 2.95]}
  - {kind: fire extinguisher, at: [16.25, 4]}
  - kind: person
    at: [1.6, 4.85]
    yaw_deg: 30
    walk: {to: [living room, [8, 3.3], [11.5, 2]], when: followed}
start: [3, 5.4, 0]
humanoid: [0.5, 3.3, 0]
