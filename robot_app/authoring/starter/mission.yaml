# Metres, degrees and seconds; x east, y north, headings counter-clockwise.
map: room.map
zones:  # area: x_min, y_min, x_max, y_max
  cans:  {area: [0.3, 3.5, 1.5, 4.7], takes: [pepsican, rootbeercan], capacity: 1}
  cups:  {area: [2.0, 3.5, 3.2, 4.7], takes: [coffeecup]}
  paper: {area: [3.7, 3.5, 4.9, 4.7], takes: [paper]}
  spare: {area: [5.4, 3.5, 6.6, 4.7], takes: [pepsican, rootbeercan]}
task: (collect-trash)
time_limit: 1200
simulation:  # the truth: never shown to the controller
  placed:
    - {type: pepsican, at: [4.5, 1.8]}
    - {type: rootbeercan, at: [5.6, 1.2]}
    - {type: paper, at: [2.6, 2.2]}
