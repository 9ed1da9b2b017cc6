"""Tools for those who write RAPs: check, test, list, and a starter folder."""
