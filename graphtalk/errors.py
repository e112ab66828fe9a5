"""Errors that a user can act on. Each message names the cause and the remedy."""


class GraphtalkError(Exception):
    """The command line prints these with exit status 2; the service answers with `status`."""

    status = 500


class InputError(GraphtalkError):
    """Text, a file or an option that cannot be used as given."""

    status = 422


class NotFoundError(GraphtalkError):
    """A model, session, knowledge base or action that does not exist."""

    status = 404


class ConflictError(GraphtalkError):
    """A request that contradicts what is already stored."""

    status = 409


class TooLargeError(GraphtalkError):
    """A body or file over its limit."""

    status = 413


class BundleError(GraphtalkError):
    """A model folder that is damaged, or newer than this release."""


class DeviceError(GraphtalkError):
    """The device that was asked for cannot be used."""
