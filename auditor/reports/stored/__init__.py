"""A project's reports: gathered from the database, kept in it, and sent by e-mail."""
