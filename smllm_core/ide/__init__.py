"""What an editor asks of a machine, answered in offsets and plain data."""
