"""The pages on which staff look after users."""
