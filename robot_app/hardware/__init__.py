"""Working with a real robot: connecting, checking, calibrating and capturing."""
