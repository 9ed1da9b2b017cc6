"""The shipped localiser: following a pose that is known, and finding one that is not."""
