map: flat.map
home: [0.8, 1.5, 0]
task: (do-the-rounds)
time_limit: 4000
simulation:
  placed: [{type: paper, at: [2.6, 1.0]}, {type: pepsican, at: [5.0, 1.6]}]
