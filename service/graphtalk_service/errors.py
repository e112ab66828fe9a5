"""The errors that only a server has."""

from graphtalk.errors import GraphtalkError


class UnauthorizedError(GraphtalkError):
    """A request without the key that its route needs."""

    status = 401


class SlowBodyError(GraphtalkError):
    """An upload that has stalled."""

    status = 408


class HeadersTooLargeError(GraphtalkError):
    """A request line and headers over their limit."""

    status = 431


class OverloadError(GraphtalkError):
    """More work than the queue holds."""

    status = 429


class StoppingError(GraphtalkError):
    """A request that was still running at the deadline of a shutdown."""

    status = 503


class StoreUnavailableError(GraphtalkError):
    """The store is down, hung or full."""

    status = 503
