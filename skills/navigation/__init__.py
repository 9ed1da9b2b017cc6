"""Planning routes with the true footprint, and driving them."""
