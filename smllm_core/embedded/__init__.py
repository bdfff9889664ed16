"""The languages inside strings: shell, and *fire X* in prose."""
