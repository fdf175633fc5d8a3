"""How slow work says where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float | None], object]
"""Takes the current step, and the share of it that is done if that is known."""
