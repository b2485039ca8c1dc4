class Refused(Exception):
    """A use case declined to act. The text says why, and is fit to show to the user."""


class OverQuota(Refused):
    """The user's storage is full, or has too little room for this."""
