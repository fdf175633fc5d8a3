"""Paths, the modes of files, and the members of archives."""

import stat

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, guards
from wellform.python.analyzers.flow.domain.values import (
    HOLE,
    LOST,
    Taint,
    Value,
    constant,
    mixed,
    portion,
    retainted,
)
from wellform.python.analyzers.flow.effects.plain import sanitized
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import ALL, SELF, Provenance

_PATH = "pathlib.Path()"


def joined(call: Call) -> Value:
    """An absolute part replaces all before it, so a base in front protects nothing."""
    parts = call.every(SELF, ALL) if call.origin.startswith(_PATH) else call.given

    def unresolved(taint: Taint) -> Taint:
        may_climb = taint.dangers & kinds.PARENT_PATH and len(parts) > 1
        return taint.with_dangers(taint.dangers | kinds.UNRESOLVED) if may_climb else taint

    path = retainted(mixed(parts), unresolved)
    return path._replace(origins=(_PATH,)) if call.origin.startswith("pathlib") else path


def joined_safely(call: Call) -> Value:
    return mixed([*call.args[:1], mixed(call.args[1:], ~kinds.FOLDER)])


def last_part(call: Call) -> Value:
    return sanitized([portion(mixed(call.every(0, SELF)), call.origin)], kinds.PATH)


def in_two(call: Call) -> Value:
    return containers.sequence([portion(mixed(call.every()), 0), last_part(call)])


def folder_above(call: Call) -> Value:
    """A guard on a folder that holds a resolved path is a guard on that path."""
    path = mixed(call.every(SELF, 0) if call.origin.startswith(_PATH) else call.every())
    folder = portion(path, HOLE if path.has(kinds.UNRESOLVED) else guards.Decides(kinds.FOLDER))
    return folder._replace(origins=(_PATH,)) if call.name == "parent" else folder


def is_relative_to(call: Call) -> Value:
    return guards.outcome(guards.inside_base(call.owner))


def relative_to(call: Call) -> Value:
    call.host.state.clear(guards.inside_base(call.owner))
    return call.host.state.guarded(mixed([call.owner]))


def is_absolute(call: Call) -> Value:
    return guards.outcome((), guards.cleared(call.argument(0, SELF), kinds.ABSOLUTE_PATH))


def save_upload(call: Call) -> None:
    if any(each.provenance is Provenance.UPLOAD for each in call.owner.taints):
        call.reach("path", *call.every(0, "dst"))


def mode(call: Call) -> Value:
    return constant(getattr(stat, call.name))


def change_mode(call: Call) -> None:
    modes = call.argument("mode", 0 if call.origin.startswith((_PATH, LOST)) else 1).constants
    if any(type(each) is int and each & stat.S_IWOTH for each in modes or ()):
        call.flag("open-file-mode")


def members(call: Call) -> Value:
    return containers.sequence([], portion(call.owner, containers.EACH))


def extract(call: Call) -> None:
    if call.lacks("filter") and call.argument(0, "member").has(kinds.PATH):
        call.flag("archive")
