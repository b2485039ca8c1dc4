"""Self-hosted mail triage with every verdict explained."""

__version__ = "1.2.0"
