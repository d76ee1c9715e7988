"""The benchmark suites behind the figures in the docs."""
