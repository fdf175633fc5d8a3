"""The scope resolver, held to the compiler's own symbol table."""

import builtins
import symtable

import pytest

from wellform.evaluation.cursors import library_files
from wellform.python.semantics.scopes import Scopes
from wellform.python.syntax.grammar import parse

AWKWARD = """
def outer(a, b=default, *c: hint, d: lambda z: z + y = 1) -> result:
    global made
    made = [(w := v) for v in v_source if w]
    def inner():
        nonlocal a
        a = e
    class Local(base, metaclass=meta):
        member = a
        other = [member for _ in member]
        def method(self):
            return other, __class__
try:
    import os.path, json as codec
except Error as error:
    del gone
match subject:
    case [first, *rest] | {"k": first, **rest}:
        print(os, codec, json, made, w, first)
[top := n for n in n]
"""


def by_the_compiler(text):
    tables, read, bound = [module := symtable.symtable(text, "-", "exec")], set(), set()
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_referenced() and (table is module or symbol.is_global()):
                read.add(symbol.get_name())
            is_bound = symbol.is_assigned() or symbol.is_imported()
            if is_bound and (table is module or symbol.is_declared_global()):
                bound.add(symbol.get_name())
    return read - bound - set(dir(builtins)), bound


@pytest.mark.parametrize("path", library_files(), ids=lambda path: path.name)
def test_library_code_has_the_compilers_globals_and_undefined_names(path):
    scopes = Scopes(parse(text := path.read_text("utf-8").replace("\nimport ", "\ndel ", 1)))
    assert (scopes.undefined(), scopes.globals()) == by_the_compiler(text)


def test_each_part_of_a_definition_is_evaluated_in_its_own_scope():
    scopes = Scopes(parse(AWKWARD))
    undefined = "default hint y result v_source e base meta member other Error subject json w n"
    assert scopes.undefined() == set(undefined.split())
    assert scopes.globals() == {
        *("outer", "made", "os", "codec", "error", "gone"),
        "first",
        "rest",
        "top",
    }


def test_a_postponed_annotation_is_not_read():
    text = "from __future__ import annotations\ndef f(a: A, b: B = B) -> C:\n    d: D = 1\n"
    assert Scopes(parse(text)).undefined() == {"B"}
