"""`make bench`, or `make bench ONLY="startup moves"`. Each figure is a ratio within one run."""
