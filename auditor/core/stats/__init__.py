"""Statistics on arrays. They know nothing of events."""
