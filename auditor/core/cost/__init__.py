"""What a point's model calls cost, and how much of that bought nothing."""
