"""What stands where in a simulated office, who walks through it, and generated floor plans."""
