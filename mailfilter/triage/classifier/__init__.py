"""What the filter has learned, and what it says of a message.

Counts and lessons, learning and rebuilding, scoring and explaining, tracing a word, and the lab.
"""
