"""An explanation made ready for a page: tinted text, a chart, and names for tokens."""
