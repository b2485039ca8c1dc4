#!/usr/bin/env python3
"""Run a mailfilter or Django command from the checkout."""

from config.cli import main

if __name__ == "__main__":
    main()
