"""The doors for other mail software: IMAP, LMTP and the spamd protocol."""
