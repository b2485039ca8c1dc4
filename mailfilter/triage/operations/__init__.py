"""Keeping a site going: its health and statistics, the sweep for waiting work, and tidying."""
