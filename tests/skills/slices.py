def finish(steps):
    """The result of work that pauses after each slice."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value
