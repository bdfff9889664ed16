"""The one kind of error that is the caller's to mend."""


class UsageError(Exception):
    """The call cannot be carried out. The message says why, then after `; ` what to do."""
