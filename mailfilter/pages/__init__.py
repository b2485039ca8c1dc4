"""What the pages of `web` and `dashboard` share, since neither door imports the other."""
