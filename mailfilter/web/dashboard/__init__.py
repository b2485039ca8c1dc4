"""The staff's pages, and the probes. They show counts, and nothing from anybody's mail."""
