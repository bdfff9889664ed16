"""Measures the product against the tools that authors use today. docs/performance.md has the method and the results."""
