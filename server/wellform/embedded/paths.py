"""Paths: whether a value can name something outside the folder that comes before it."""

from wellform.embedded.context import Context, Slot
from wellform.embedded.text import END, HOLE, START, Trait, lacking

PARENTS = (f"{START}../", "/../", f"{START}..{END}", f"/..{END}")
"""The ways in which `..` can be a whole part of a path."""
RESOLVED = lacking(PARENTS)

_REMEDY = "Resolve the path and check that it `is_relative_to` its folder, or use `safe_join`."
_EXAMPLES = ("../../etc/passwd", "/etc/passwd", "a/../../etc/passwd", "..", "a/../..")
_SIBLING = "../BASE-private/key"
_PREFIX_REMEDY = "End the base with a separator, or use `is_relative_to` or `os.path.commonpath`."


def file(slot: Slot) -> Context:
    """A last `..` names a folder, which cannot be opened as a file."""
    return _context(slot, is_folder=slot.after.startswith("/"))


def folder(slot: Slot) -> Context:
    return _context(slot, is_folder=slot.after[:1] in ("", "/", HOLE))


def is_glued(slot: Slot) -> bool:
    """Whether the value continues a name."""
    return slot.before[-1:] not in ("", "/", HOLE)


def _context(slot: Slot, *, is_folder: bool) -> Context:
    starts_part = slot.before[-1:] in ("", "/", ".", HOLE)
    breakers: list[tuple[str, ...]] = [(START + "/",)] if not slot.before else []
    if slot.before and not slot.before.strip("/"):  # it is under the root
        breakers.append(("/",))
    for part in PARENTS:
        if (is_folder or END not in part) and (starts_part or START not in part):
            breakers.append((part,) if START in part else (part, Trait.INNER_PARENT))
    if not starts_part:  # its first `..` ends that name, and the next ones climb
        breakers.append((PARENTS[0], PARENTS[1]))
    if f"/{slot.before}".endswith("/."):
        breakers.append((START + ".",))
    glued = None
    if is_glued(slot):  # it is not the path that a check of it alone has seen
        breakers = [(*each, Trait.OUTSIDE_AFTER_NAME) for each in breakers]
        glued = Context(tuple(breakers), (), _REMEDY)
    outside = tuple((*each, Trait.OUTSIDE_BASE) for each in breakers)
    sibling = Context(outside, (_SIBLING, "/BASE-private/key"), _PREFIX_REMEDY, inner=glued)
    anywhere = tuple((*each, Trait.OUTSIDE_PREFIX) for each in outside)
    return Context(anywhere, _EXAMPLES, _REMEDY, inner=sibling)
