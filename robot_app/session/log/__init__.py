"""The session log: one self-contained MCAP file."""
