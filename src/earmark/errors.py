"""Errors whose message is written for the user: what went wrong, where, and what to do."""


class EarmarkError(Exception):
    """The job could not be done."""


class UsageError(EarmarkError, ValueError):
    """An argument or option is wrong."""
