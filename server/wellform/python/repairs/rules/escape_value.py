"""Data from a request in a header, a directory search, a filter, a pattern or the log

Unsafe: each value is escaped where it goes in, which may be in another function or file. So `*` in
a search, or `.+` in a pattern, now stands for itself.

| In | Becomes |
|---|---|
| A header | `re.sub(r"[\\r\\n]", "", value)` |
| An LDAP filter | `escape_filter_chars(value)`, from python-ldap or ldap3 |
| An LDAP name | `escape_dn_chars(value)` or `escape_rdn(value)` |
| A MongoDB filter | `{"$eq": value}` |
| A pattern | `re.escape(value)` |
| The log | `%r`, `{value!r}` or `repr(value)` |

```diff
-connection.search_s(base, SCOPE_SUBTREE, f"(uid={name})")
+connection.search_s(base, SCOPE_SUBTREE, f"(uid={escape_filter_chars(name)})")
```

Declines where the request gives a whole LDAP filter or name, or a whole MongoDB filter.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.python.repairs.carriers import Carriers, sink_nodes
from wellform.python.repairs.insertions import Insertion, Insertions, quote_around
from wellform.python.repairs.log_calls import percent_field
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.writing.literals import Splice, as_text, builtin, quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, keyword, string
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole
from wellform.python.semantics.texts import is_text, may_be_missing

_Texts = Callable[[ast.AST], list[ast.expr | None]]


@dataclass(frozen=True)
class _Language:
    title: str
    texts: _Texts
    """The expressions of a sink that are in this language."""
    syntax: str | None
    """Finds the language's own text in a string. None where the whole text is escaped."""
    escape: Callable[[Rewrite, Carriers, Insertion], object]


@rule_on_trace("WF106", "WF108", "WF111", "WF112", "WF113")
def repair(trace: Trace) -> Iterator[Fix]:
    language, carriers = _LANGUAGES[trace.finding.code], Carriers(trace, r"escape(?:_\w+)?|repr")
    sinks = sink_nodes(trace)
    texts = [each for file, node in sinks for each in carriers.tainted(file, language.texts(node))]
    if language.syntax is None:
        found = [Insertion(source, Hole(node, "none")) for source, node in texts]
    else:
        found = [each for text in texts for each in Insertions(carriers, language.syntax).of(text)]
    if found:
        rewrite = Rewrite(*found[0].value)
        for each in found:
            language.escape(rewrite.at(*each.value), carriers, each)
        yield rewrite.fix(language.title, Safety.UNSAFE)


def _arguments(sink: ast.AST) -> list[ast.expr | None]:
    if not isinstance(sink, ast.Call):
        return []
    return [*sink.args, *(each.value for each in sink.keywords if each.arg)]


def _wrap(rewrite: Rewrite, each: Insertion, function: str) -> None:
    """Call a function that takes only a `str`."""
    if each.hole.conversion in ("repr", "int"):
        raise UnsureError
    rewrite.replace(each.hole.node, f"{function}({each.as_text()})")


def _headers(sink: ast.AST) -> list[ast.expr | None]:
    match sink:
        case ast.Assign(value=value):
            return [value]
        case ast.Tuple([_, *given]):
            pass
        case ast.Call(ast.Attribute(attr="add" | "set" | "set_header" | "add_header"), given):
            pass
        case ast.Call(ast.Attribute(attr="append" | "send_header"), given):
            pass
        case ast.Call(_, given):
            names = ("content_type", "mimetype", "media_type", "headers")
            given = [*given[1:], *(each.value for name in names if (each := keyword(sink, name)))]
        case _:
            return []
    return [
        value for each in given for value in (each.values if isinstance(each, ast.Dict) else [each])
    ]


def _without_line_breaks(rewrite: Rewrite, carriers: Carriers, each: Insertion) -> None:
    source, node = each.value
    code, quote = source.code(node), source.quote
    if any(isinstance(value, ast.Dict) for _, value in carriers.values(each.value)):
        raise UnsureError
    text = as_text(source, Splice(code, is_text(*each.value)), node)
    clean = f"{rewrite.name('re', 'sub')}(r{quote}[\\r\\n]{quote}, {quote * 2}, {text})"
    rewrite.replace(node, f"{code} and {clean}" if may_be_missing(*each.value) else clean)


def _for_ldap(rewrite: Rewrite, _: Carriers, each: Insertion) -> None:
    imported = each.source.once(imported_modules) | set(each.source.manifest.requirements)
    if "=" not in each.before or imported.isdisjoint({"ldap", "ldap3", "python-ldap"}):
        raise UnsureError
    is_ldap3 = "ldap3" in imported and "ldap" not in imported
    module, name = _LDAP[is_ldap3, "(" in each.before or not _NAME.search(each.before)]
    _wrap(rewrite, each, rewrite.name(module, name, prefer_from=True))


_NAME = re.compile(r"(?i)\b(?:cn|uid|ou|dc|o)=[^,=]*$")
_LDAP = {
    (False, True): ("ldap.filter", "escape_filter_chars"),
    (False, False): ("ldap.dn", "escape_dn_chars"),
    (True, True): ("ldap3.utils.conv", "escape_filter_chars"),
    (True, False): ("ldap3.utils.dn", "escape_rdn"),
}


def _as_operand(rewrite: Rewrite, carriers: Carriers, each: Insertion) -> None:
    for source, table in filter(carriers.is_tainted, carriers.values(each.value)):
        if not isinstance(table, ast.Dict):
            raise UnsureError
        for key, value in zip(table.keys, table.values, strict=True):
            if carriers.is_tainted(Place(source, value)) and not isinstance(value, ast.Dict):
                if (string(key) or "$").startswith("$"):
                    raise UnsureError
                operand = f"{{{quoted(source, '$eq')}: {source.code(value)}}}"
                rewrite.at(source, value).replace(value, operand)


def _for_a_pattern(rewrite: Rewrite, _: Carriers, each: Insertion) -> None:
    _wrap(rewrite, each, rewrite.name("re", "escape"))


def _represented(rewrite: Rewrite, _: Carriers, each: Insertion) -> None:
    source, node = each.value
    outer = source.parent(node)
    if field := percent_field(each.value):
        rewrite.edit(Edit(field.start, field.end, "%r"))
    elif isinstance(outer, ast.FormattedValue) and source.is_located(node):
        start, end = source.start(node) - 1, source.end(node) + 1
        if source.text[start] + source.text[end - 1] != "{}":
            raise UnsureError
        if quote_around(each.before, each.after) and source.text[start - 2] != "\\":
            start, end = start - 1, end + 1
        rewrite.edit(Edit(start, end, f"{{{source.code(node)}!r}}"))
    else:
        rewrite.replace(node, f"{builtin(source, 'repr', node)}({source.code(node)})")


_LANGUAGES = {
    "WF106": _Language(
        "Remove line breaks from the header's value", _headers, None, _without_line_breaks
    ),
    "WF108": _Language("Escape for LDAP (`*` stands for itself)", _arguments, "=", _for_ldap),
    "WF111": _Language(
        "Compare with `$eq` (an operator is taken as a value)",
        lambda sink: _arguments(sink)[:1],
        None,
        _as_operand,
    ),
    "WF112": _Language(
        "Escape for the pattern (the value is matched as it stands)",
        lambda sink: [argument(sink, "pattern", 0)] if isinstance(sink, ast.Call) else [],
        r"[\\^$*+?(\[|]",
        _for_a_pattern,
    ),
    "WF113": _Language(
        "Log the value's `repr` (it is shown in quotes)", _arguments, r"(?!)", _represented
    ),
}
