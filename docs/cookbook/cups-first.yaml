map: flat.map
home: [0.8, 1.5, 0]
rooms: {kitchen: [3.5, 0, 6.5, 3]}
zones:
  bin: {area: [0.2, 2.0, 1.6, 2.9], takes: [pepsican, rootbeercan, coffeecup, paper]}
task: (tidy-politely)
expect: {delivered: 2}
simulation:
  placed: [{type: paper, at: [2.2, 0.8]}, {type: coffeecup, at: [5.0, 1.6]}]
  people: 1
  seed: 3  # if the person does not walk into view in the kitchen, try another
