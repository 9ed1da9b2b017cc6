"""Making a map from scans and odometry, one scan at a time, with loop closure."""
