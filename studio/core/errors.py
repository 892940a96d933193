"""Failures that are not bugs. Each message is written for the user and names the cause."""


class StudioError(Exception):
    """Something outside the program went wrong; `details` is for whoever helps the user."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class InputError(StudioError):
    """A file, a value or an option cannot be used as it is."""


class StorageError(InputError):
    """The project's file cannot be read or written. What is open may be the last copy."""


class DamagedFile(StorageError):
    """The project's file holds something that no release wrote."""


class NotAProject(StorageError):
    """The file is of another kind, or its beginning is lost."""


class UnsupportedRequest(StudioError):
    """A model or its back end cannot do what a request asks for, such as give probabilities."""


class ModelUnresponsive(StudioError):
    """A model hung or its process died. That takes long, and will most likely happen again."""


class ModelNotLoaded(ModelUnresponsive):
    """A model does not fit in memory, or its file cannot be loaded. Asking again would not help."""


class ServerUnreachable(StudioError):
    """Nothing answers at a server's address, or it says that it is not available."""


class ConnectionDropped(StudioError):
    """A server took the call and dropped it, as one does that is dying or starting."""


class Cancelled(Exception):
    """The user stopped the work."""
