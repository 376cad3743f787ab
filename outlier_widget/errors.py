"""Errors that a user can act on. Each message names the cause and the remedy."""


class OutlierWidgetError(Exception):
    """The base of every error raised on purpose."""


class InputError(OutlierWidgetError, ValueError):
    """The data, a file or an option cannot be used as given."""
