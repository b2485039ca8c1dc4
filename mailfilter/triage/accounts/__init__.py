"""Users: their tokens, preferences and addresses, what staff may do to them, and closing an account."""
