"""The jobs that load a point, call the core, and save what it found."""
