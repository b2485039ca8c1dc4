"""The shared model: keeping it current (`publishing`), and judging with it (`colleagues`)."""
