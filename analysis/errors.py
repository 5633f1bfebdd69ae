"""The one error that a user can fix. Every package raises it."""


class InputError(ValueError):
    """A study, file, run or option cannot be used; the message names the cause and the fix."""
