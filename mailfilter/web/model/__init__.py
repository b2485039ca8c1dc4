"""The pages about a user's own model."""
