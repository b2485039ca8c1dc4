"""Mail accounts on IMAP servers, and the mirror that tells the user's moves there from our own."""
