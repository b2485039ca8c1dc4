"""Why some bytes are not taken as a message. Each error's text is fit to show to the user."""


class RefusedMail(ValueError):
    """The input cannot be taken as a message."""


class NotMail(RefusedMail):
    """The input is empty, or is something other than a message."""


class OverLimit(RefusedMail):
    """The input is past a stated limit, which the text names."""
