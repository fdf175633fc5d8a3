"""A function whose caller is not known, as a framework's table sees it."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wellform.python.analyzers.flow.call import Call, Host
from wellform.python.analyzers.flow.domain.values import HARMLESS, UNKNOWN, Hop, Taint, Value, join
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import Provenance
from wellform.python.semantics.index.units import Location


class Parameter(NamedTuple):
    name: str
    site: Location
    annotation: ast.expr | None
    default: ast.expr | None
    is_variadic: bool


@dataclass
class Signature:
    host: Host
    name: str
    owner: str
    """The name of a method's class."""
    parameters: Sequence[Parameter]
    """Without `self` or `cls`."""
    values: dict[str, Value]
    """What each parameter holds. A table changes these."""
    decorators: Sequence[Call]
    bases: Sequence[str]
    """The classes from libraries that a method's class inherits from."""
    imports: frozenset[str]
    """The packages that its module imports."""
    read_nearby: Callable[[str], list[str]]
    """The texts of the files of some name, in the module's package and those above it."""
    read_statements: Callable[[], str]
    """The text of its module outside functions and classes, where routes may be listed."""
    is_plain: Callable[[Value], bool]
    """Whether a value has a type such as `int`, which is harmless if the framework enforces it."""
    library_object: Callable[[str], Value]
    respond: Callable[[Call], None] | None = None
    """A table sets this to be shown each returned value, as a call's only argument."""

    def decorated(self, *methods: str) -> Iterator[Call]:
        """The decorators that are methods of one of these names."""
        return (each for each in self.decorators if each.origin.rpartition(".")[2] in methods)

    def taint(
        self,
        parameter: Parameter,
        dangers: int = kinds.TEXT,
        provenance: Provenance = Provenance.NETWORK,
        *,
        is_sure: bool = True,
    ) -> None:
        step = Hop(parameter.site, f"the request's `{parameter.name}`")
        taints = (Taint((parameter.site,), dangers, provenance, is_sure, (step,)),)
        old = self.values[parameter.name]
        self.values[parameter.name] = old._replace(taints=taints, is_traced=True)

    def make_harmless(self, parameter: Parameter) -> None:
        self.values[parameter.name] = HARMLESS

    def give(self, parameter: Parameter, origin: str) -> None:
        """Say what a parameter is, unless its annotation has."""
        old, new = self.values[parameter.name], self.library_object(origin)
        if old.origins == UNKNOWN.origins:
            self.values[parameter.name] = new._replace(identity=old.identity)
        elif parameter.annotation is None:
            self.values[parameter.name] = join(old, new)
