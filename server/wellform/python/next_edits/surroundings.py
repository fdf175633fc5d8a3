"""What stands around a place. A rule applies where that is as in its examples."""

from collections.abc import Iterable, Sequence

from wellform.python.next_edits.examples import Place
from wellform.python.next_edits.trees import ITEMS, NAME, PROSE, TOKEN, Node

Surroundings = dict[str, str]


def surroundings(place: Place, copied: Sequence[Node]) -> Surroundings:
    siblings = place.parent.children
    found = {
        "role": role(place),
        "use": _use(place),
        "left": _label(reversed(siblings[: place.first])),
        "right": _label(siblings[place.end :]),
        **{f"copied {n}": each.shape for n, each in enumerate(copied)},
        **{f"head {n}": _head(each) for n, each in enumerate(copied)},
        "copied kinds": " ".join(each.kind for each in copied),
        "statement": place.path[0].shape,
    }
    if outer := place.outer:
        found["outer role"] = role(outer)
    for depth in (1, 2):
        if len(place.path) > depth and place.path[-depth].kind == ITEMS:
            around = place.path[-depth - 1].children
            before = around[: around.index(place.path[-depth])]
            names = [n.shape for node in before for n in node.walk() if n.kind == NAME]
            return found | {"callee": "".join(names[-1:]), "receiver": " ".join(names[:-1])}
    return found


def role(place: Place) -> str:
    """The syntax around it, such as that of an attribute's name or a keyword's value."""
    if place.parent.kind == ITEMS:
        return f"{ITEMS} {place.path[-2].kind}"
    if place.parent.kind in ("string", "comment"):
        return place.parent.kind
    near = next(iter(place.parent.children), None), place.left, place.right
    marks = ("$" if not each else each.shape if each.kind == TOKEN else "_" for each in near)
    return " ".join([place.parent.kind, *marks])


def _use(place: Place) -> str:
    """What a name would be there. It is coarser than the role, and never shared by chance."""
    kind = place.parent.kind
    if kind in ("string", "comment") and all(each.kind == PROSE for each in place.nodes[:1]):
        return "prose"
    if kind == "Attribute" and place.left:
        return "attribute"
    is_first = not place.left and place.right
    return kind if is_first and kind in ("Call", "Subscript", "keyword", "arg") else "value"


def _head(node: Node) -> str:
    """The last name of the function that it calls, or of the object that it takes a part of."""
    inner = node.children[0].walk() if node.kind in ("Call", "Subscript", "Attribute") else ()
    return "".join([each.shape for each in inner if each.kind == NAME][-1:])


def _label(siblings: Iterable[Node]) -> str:
    """Of the nearest that is not mere syntax. A keyword or a key stands for its item."""
    for node in siblings:
        if node.kind in ("keyword", "item", "arg"):
            return node.children[0].shape
        if node.is_word or node.kind not in (TOKEN, PROSE):
            return node.shape
    return ""
