"""Reaching an IMAP server safely, and telling what its folders are for. Knows no Django."""
