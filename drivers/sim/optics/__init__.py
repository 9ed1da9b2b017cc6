"""The simulated camera: how things look, and the rasteriser that draws them."""
