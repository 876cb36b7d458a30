"""What happens to a finding once a rule has raised it."""
