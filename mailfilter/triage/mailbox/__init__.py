"""A user's mail and what they do with it.

Receiving, correcting and Undo, rules, folders, lists and search, storage, and deleting.
"""
