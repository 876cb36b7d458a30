"""What keeps the web server answering when a sender, the database or the disk does not do its part."""
