"""From bytes to a parsed message to tokens, and the files that mail is kept in. Knows no Django."""
