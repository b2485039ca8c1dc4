"""Builds the starter: the counts that ship with mailfilter. `make starter` runs it."""
