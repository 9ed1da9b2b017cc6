map: flat.map
home: [0.8, 1.5, 0]
places: {desk: [5.5, 2.2], sink: [5.5, 0.7], window: [2.5, 2.3]}
task: (tour (window desk sink))
