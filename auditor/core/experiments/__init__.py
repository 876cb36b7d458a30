"""A/B experiments: first whether the arms differed at all, then by how much."""
