"""The middle tier: reader, checker and executor of the RAP language."""
