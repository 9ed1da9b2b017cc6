map: flat.map
home: [0.8, 1.5, 0]
zones:
  cans: {area: [0.2, 2.0, 1.4, 2.9], takes: [pepsican, rootbeercan]}
  rest: {area: [1.9, 2.0, 3.1, 2.9], takes: [coffeecup, paper]}
task: (collect-with-advice :sure 1.01)  # so that it asks about everything
expect: {delivered: 1}
simulation:
  placed: [{type: pepsican, at: [2.6, 1.0]}, {type: pepsican, at: [5.4, 1.6]}]
  answers: [pepsican, leave-it]
