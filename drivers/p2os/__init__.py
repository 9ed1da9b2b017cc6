"""The bytes of the Pioneer protocol (P2OS, AROS, ARCOS), for both ends of the wire."""
