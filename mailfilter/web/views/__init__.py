"""Each view reads its input, calls a use case and presents the result. Every form works without scripts."""
