"""What the benchmarks share: corpora, clocks, tables and a command line."""
