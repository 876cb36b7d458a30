"""What pages and reports say about a point. A new analysis adds a module here and a line in `topics`."""
