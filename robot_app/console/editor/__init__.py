"""`map edit`: lays a mission out on its map, in a browser."""
