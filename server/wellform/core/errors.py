"""Failures that are the user's to read. Anything else that is raised is a bug."""


class WellformError(Exception):
    """Carries a message that names the cause."""


class SourceError(WellformError):
    """The source text cannot be worked on."""


class ModelError(WellformError):
    """The model cannot be fetched, converted or loaded."""


class NotInstalledError(ModelError):
    """A library that models need is missing, as in the light install."""


class EndpointError(ModelError):
    """The model's server is down, slow or unwilling, which may pass."""


class ToolError(WellformError):
    """A program that the work depends on is missing, or does not run."""


class BaselineError(WellformError):
    """The file of accepted findings cannot be read or written."""


class LibraryModelError(WellformError):
    """A file of library models cannot be read, or has a bad row."""


class StoppedError(Exception):
    """The result is no longer wanted."""
