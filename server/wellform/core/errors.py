"""Failures that are the user's to read. Anything else that is raised is a bug."""


class WellformError(Exception):
    """Carries a message that names the cause."""


class SourceError(WellformError):
    """The source text cannot be worked on."""


class ModelError(WellformError):
    """The model cannot be fetched, converted or loaded."""


class StoppedError(Exception):
    """The result is no longer wanted."""
