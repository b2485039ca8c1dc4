"""Self-hosted mail triage with every verdict explained."""

from . import moved

__version__ = "1.1.0"

moved.install()
