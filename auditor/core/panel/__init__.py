"""What a panel of judges is worth."""
