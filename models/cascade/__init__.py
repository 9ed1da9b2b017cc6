"""The default recogniser: EHD proposes, colour and layout verify, geometry checks."""
