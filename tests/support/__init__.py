"""What the tests share: mail to feed in, and real processes to feed it to."""
