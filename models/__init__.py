"""Recognition: the distance, edges, histograms, matching and model libraries."""
