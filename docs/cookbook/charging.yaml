map: flat.map
home: [0.8, 1.5, 0]
dock: [0.6, 0.6, 180]
zones:
  bin: {area: [0.2, 2.0, 1.6, 2.9], takes: [pepsican, rootbeercan, coffeecup, paper]}
task: (collect-and-charge)
expect: {delivered: 1}
simulation:
  placed: [{type: paper, at: [2.6, 1.0]}]
  battery_volts: 11.7
  battery_drain: 60
  charge_rate: 600
