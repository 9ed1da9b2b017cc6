map: flat.map
home: [0.8, 1.5, 0]
places: {desk: [5.5, 2.2]}
zones:
  bin: {area: [0.2, 2.0, 1.6, 2.9], takes: [pepsican, rootbeercan, coffeecup, paper]}
expect: {delivered: 1}
simulation:
  placed: [{type: paper, at: [2.6, 1.0]}]
  operator: [{at: 12, task: (come-to desk)}]
  answers: [no, yes]
