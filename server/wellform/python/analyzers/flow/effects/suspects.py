"""The parameters that a function shows to be untrusted, though no source is known to reach them.

This is how data enters a library by default. Its other parameters are its callers' business.
"""

import re

from wellform.python.analyzers.flow.relevance.signs import CLIMBS, CLONES
from wellform.python.analyzers.flow.signature import Parameter, Signature
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import Provenance

_REMOTE = re.compile(r"(?:\w*_)?(?:url|uri|remote|repo|repository)")
_JOINS = re.compile(r"join(?:path)?\(| / ")


def mark(function: Signature) -> None:
    unit = function.parameters[0].site.unit if function.parameters else None
    if unit and ".." in unit.text and CLIMBS.search(unit.text) and _JOINS.search(unit.text):
        for each in (p for p in function.parameters if _is_tested(p, unit.text)):
            what = f"`{each.name}`, which is checked for `..`,"
            function.taint(each, kinds.PATH, Provenance.PRESUMED, what=what)
    if unit and CLONES.search(unit.text) and not unit.name.startswith("_"):
        for each in (p for p in function.parameters if _REMOTE.fullmatch(p.name)):
            function.taint(
                each, kinds.COMMAND, Provenance.PRESUMED, what=f"the caller's `{each.name}`"
            )


def _is_tested(parameter: Parameter, code: str) -> bool:
    name, dots = parameter.name, r"""["']\.\./?["']"""
    tests = rf"{dots} (?:not )?in (?:\w*Path\()?{name}\b|\b{name}\.(?:replace|startswith)\({dots}"
    return bool(re.search(tests, code))
