"""From text to a checked program: the reader, then the checker of each form."""
