class RapError(Exception):
    """RAP text that cannot be used. The message gives `file:line:column: cause` for each fault."""
