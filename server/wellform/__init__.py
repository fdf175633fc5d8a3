"""Wellform. The commands, the protocol and the settings are public; these modules are not."""

__version__ = "0.1.0"
