"""A robot in real time: ports, cameras, clocks and threads, which the controller never touches."""
