"""Rules are induced from the rewrites that the user has made, with holes where those differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from wellform.python.next_edits.examples import Example, Place, enclosing
from wellform.python.next_edits.rewrites import Rewrite
from wellform.python.next_edits.surroundings import Surroundings, surroundings
from wellform.python.next_edits.trees import ITEMS, LITERAL

_NEIGHBOURS = ("left", "right", "callee")
_ATTRIBUTE = "Attribute _ . $"
_CALLEE = ("Call _ $ (", "Subscript _ $ [")


@dataclass(frozen=True)
class Instance:
    """A rewrite that the user has made."""

    example: Example
    place: Place
    rewrite: Rewrite
    is_whole: bool
    """Nothing else was done to the statement."""

    @cached_property
    def surroundings(self) -> Surroundings:
        return surroundings(self.place, self.rewrite.copied(self.place))


def instances(example: Example) -> list[Instance]:
    """Of several differences, each may be a rule, and so may all together."""

    def read() -> list[Instance]:
        parts = example.differences
        rewrites = list(map(Rewrite.of, parts))
        is_one = len({(each.shape, each.result) for each in rewrites}) == 1
        found = [Instance(example, d.old, r, is_one) for d, r in zip(parts, rewrites, strict=True)]
        whole = enclosing(parts)
        return found if is_one else [Instance(example, whole.old, Rewrite.of(whole), True), *found]

    return example.change.once((instances, example.old), read)


@dataclass(frozen=True)
class Rule:
    rewrite: Rewrite
    instances: Sequence[Instance]

    @cached_property
    def examples(self) -> list[Example]:
        return list(dict.fromkeys(each.example for each in self.instances))

    @cached_property
    def words(self) -> list[str]:
        """The names and literals that the pattern spells out."""
        return [each.shape for each in self.rewrite.leaves if each.is_word]

    @property
    def is_distinctive(self) -> bool:
        """Whether the pattern has syntax around a word, as `_.has_key(_)` has."""
        return bool(self.words) and len(self.rewrite.leaves) > 1

    @property
    def is_anchored(self) -> bool:
        """Whether a name or a word ties it to some places, and not mere syntax or a constant."""
        leaves = self.rewrite.leaves
        beside = (v for k, v in self.conditions.items() if k in _NEIGHBOURS or k[-1].isdigit())
        return any(each.is_word and each.kind != LITERAL for each in leaves) or any(beside)

    @property
    def is_at_an_attribute(self) -> bool:
        return self._shared.get("role") == _ATTRIBUTE

    @property
    def is_at_a_callee(self) -> bool:
        """Whether the pattern is the name of a function that is called, or of a generic type."""
        key = "outer role" if self.is_at_an_attribute else "role"
        return bool(self.words) and self._shared.get(key) in _CALLEE

    @property
    def is_in_prose(self) -> bool:
        return self._shared.get("use") == "prose"

    @property
    def is_in_arguments(self) -> bool:
        """Whether all its instances change the arguments of one function."""
        return self._shared.get("role") == f"{ITEMS} Call" and bool(self._shared.get("callee"))

    @cached_property
    def conditions(self) -> Surroundings:
        """What the surroundings of its instances have in common, unless that may be chance.

        The more the pattern says by itself, the less its surroundings have to.
        """
        shared = self._shared
        of_holes = {key for key in shared if key.startswith(("copied", "head"))}
        chance = {key for key in of_holes if "head" in key and (self.words or not shared[key])}
        if self.rewrite.pattern:  # an insertion has only its neighbours to say where it goes
            chance |= {side for side in ("left", "right") if not shared.get(side)}
        if len(self.examples) == 1 or self.is_at_a_callee or self.is_in_arguments:
            chance |= {*of_holes, "statement"}
            chance |= set() if self.is_at_an_attribute else {"left"}
            chance |= {"right"} if self.rewrite.pattern else set()
        if self.words or any(map(shared.get, _NEIGHBOURS)):
            chance |= {"outer role"}
        if self.is_at_an_attribute or self.is_at_a_callee or self.is_in_prose:
            chance |= {"callee", "receiver"}
        elif self.is_distinctive and not (self.is_in_arguments and self._is_a_whole_argument):
            chance |= {"role", "left", "right", "copied kinds", "callee", "receiver"}
        return {key: value for key, value in shared.items() if key not in chance}

    @cached_property
    def _shared(self) -> Surroundings:
        first, *others = (each.surroundings for each in self.instances)
        return {k: v for k, v in first.items() if all(each.get(k) == v for each in others)}

    @property
    def _is_a_whole_argument(self) -> bool:
        """Whether it removes arguments or changes a keyword, which means nothing in other calls."""
        return not self.rewrite.result or any(e.kind == "keyword" for e in self.rewrite.pattern)


def rules(latest: Instance, known: Sequence[Instance]) -> Iterator[Rule]:
    """That of the instances just like it, and a more general one of those with its result."""
    own = latest.rewrite

    def kind(each: Instance) -> object:
        """An item that comes or goes takes a comma with it."""
        result, size = each.rewrite.result, len(each.rewrite.shape)
        return result, size, not (result and size) and each.place.parent.kind == ITEMS

    kin = [each for each in known if kind(each) == kind(latest)]
    yield Rule(own, [each for each in kin if each.rewrite.shape == own.shape])
    pairs = ((each, own.generalized(each.rewrite)) for each in kin)
    near = [e for e, both in pairs if both.is_complete and any(n.is_word for n in both.leaves)]
    general = Rule(reduce(Rewrite.generalized, (each.rewrite for each in near), own), near)
    if general.rewrite.shape != own.shape and general.words:
        yield general
