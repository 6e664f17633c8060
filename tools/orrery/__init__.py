"""The companion of the Orrery runtime: it works on what runs produce, and on what they need."""


class UserError(Exception):
    """Bad input. The message names the cause, and is all that the user sees."""
