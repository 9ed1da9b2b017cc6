class InputError(Exception):
    """Input that cannot be used. The message names the file, the place and the cause."""
