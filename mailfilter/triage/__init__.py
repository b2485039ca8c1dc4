"""The use cases. Every door calls these, and every write to mail or counts happens here.

Each package imports only those before it: core, classifier, mailbox, accounts, transfer, sync, operations.
"""
