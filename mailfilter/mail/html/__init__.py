"""Reads an HTML part: its text, which of that a mail program shows, and its markup."""
