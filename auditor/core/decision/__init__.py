"""What a point's decision is worth: how its judges combine, and what they let through."""
