# Metres, degrees and seconds; x east, y north, headings counter-clockwise.
map: office.map
home: [1.0, 1.0, 0]
zones:  # area: x_min, y_min, x_max, y_max
  pepsi:    {area: [0.3, 8.2, 1.5, 9.4], takes: [pepsican]}
  rootbeer: {area: [2.0, 8.2, 3.2, 9.4], takes: [rootbeercan]}
  cups:     {area: [3.7, 8.2, 4.9, 9.4], takes: [coffeecup]}
  paper:    {area: [5.4, 8.2, 6.6, 9.4], takes: [paper]}
task: (collect-trash)
time_limit: 3600
simulation:  # the truth: never shown to the controller
  litter: {pepsican: 2, rootbeercan: 2, coffeecup: 2, paper: 2}
  obstacles: [[6.0, 4.0, 6.5, 4.6], [12.2, 1.2, 12.6, 1.6]]
  distractors: 4
  realism: 1  # tape, sunlight, chairs, a crooked camera; 0 is an ideal office
