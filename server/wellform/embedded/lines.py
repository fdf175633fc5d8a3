"""Formats that a single character breaks: headers, cookies, logs and whole documents."""

from wellform.embedded.context import Context, Slot, any_of
from wellform.embedded.text import Trait


def line_break(slot: Slot) -> tuple[str, ...]:
    """One that ends the value does harm only if more text follows."""
    return ("\n",) if slot.after.strip() else ("\n", Trait.INNER_LINE_BREAK)


def header(slot: Slot) -> Context:
    examples = ("a\r\nSet-Cookie: a=b", "a\nSet-Cookie: a=b", "a\rSet-Cookie: a=b")
    return Context((line_break(slot), ("\r",)), examples, "Percent-encode it.")


def log(_: Slot) -> Context:
    return Context((line_break(Slot()),), ("a\nERROR forged",), "Log it with `%r`.")


def cookie(slot: Slot) -> Context:
    return Context((line_break(slot), (";",)), ("a; Path=/",), "Allow only a plain word.")


def xml(_: Slot) -> Context:
    return Context(any_of("<"), ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>',), "Escape it.")


def serialized(_: Slot) -> Context:
    """What a pickle or a YAML document needs to name a function."""
    return Context((*any_of("(!é"), line_break(Slot())))
