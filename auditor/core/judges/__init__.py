"""How the judges behave: on repeats, on their own work, with scores and with confidence."""
