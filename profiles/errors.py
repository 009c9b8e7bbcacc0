"""The error that every layer raises for a problem which the user can put right."""


class TagveilError(Exception):
    """The message names the cause and the way out, and is shown without a traceback."""
