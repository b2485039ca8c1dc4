"""The use cases. Every door calls these, and every write to mail or counts happens here.

Two row locks keep things in order: a classifier's while it learns, and a profile's while its user's mail
changes. Whoever needs both takes the classifiers first.
"""
