"""What an editor asks of a machine, in offsets and plain data: completion, names and rename."""
