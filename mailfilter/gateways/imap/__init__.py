"""Keeps each mail account and its server in step: pull what changed there, then push what changed here."""
