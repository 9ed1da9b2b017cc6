"""The compiled code. It checks nothing: its callers size every array."""
