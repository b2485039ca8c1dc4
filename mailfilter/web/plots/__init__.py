"""Charts, as matplotlib figures. Importing matplotlib is slow, so import these modules only to draw.

Nothing here uses pyplot, whose global state is not safe in a threaded server.
"""
