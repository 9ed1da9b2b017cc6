"""Sessions: the loop that runs one, the log that records it, and the tools that review it."""
