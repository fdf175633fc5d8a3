"""A function whose caller is not known, as a framework sees it."""

import ast
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from wellform.embedded.text import ANY, Text
from wellform.python.analyzers.flow.call import Host
from wellform.python.analyzers.flow.domain.taints import Hop, Taint
from wellform.python.analyzers.flow.domain.values import HARMLESS, UNKNOWN, Value, join
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import Provenance
from wellform.python.library_models.weaknesses import PROVABLE
from wellform.python.semantics.index.units import Location
from wellform.python.semantics.registrations import Route


class Parameter(NamedTuple):
    name: str
    site: Location
    annotation: ast.expr | None
    default: ast.expr | None
    stars: str
    """Those before its name."""


@dataclass
class Signature:
    host: Host
    parameters: Sequence[Parameter]
    """Without `self` or `cls`."""
    values: dict[str, Value]
    """What each parameter holds."""
    routes: Sequence[Route]
    decorators: Collection[str]
    imports: Set[str]
    """The packages that its module imports."""
    is_plain: Callable[[Value], bool]
    """Whether a value has a type such as `int`, which is harmless if the framework enforces it."""
    library_object: Callable[[str], Value]

    def taint(
        self,
        parameter: Parameter,
        dangers: int = kinds.TEXT,
        provenance: Provenance = Provenance.NETWORK,
        *,
        is_sure: bool = True,
        text: Text = ANY,
        what: str = "",
    ) -> None:
        step = Hop(parameter.site, what or f"the {self.routes[0].caller}'s `{parameter.name}`")
        taints = (Taint((parameter.site,), dangers, provenance, is_sure, text, trace=(step,)),)
        old, is_traced = self.values[parameter.name], dangers & PROVABLE == PROVABLE
        self.values[parameter.name] = old._replace(taints=taints, is_traced=is_traced)

    def make_harmless(self, parameter: Parameter) -> None:
        self.values[parameter.name] = HARMLESS

    def give(self, parameter: Parameter, origin: str) -> None:
        """Say what a parameter is, unless its annotation has."""
        old, new = self.values[parameter.name], self.library_object(origin)
        if old.origins == UNKNOWN.origins:
            self.values[parameter.name] = new._replace(identity=old.identity)
        elif parameter.annotation is None:
            self.values[parameter.name] = join(old, new)
