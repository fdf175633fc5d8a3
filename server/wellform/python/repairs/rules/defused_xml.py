"""XML from anywhere

Unsafe: moves the parsing call to defusedxml, which refuses documents that declare entities. Code
that builds or searches XML stays as it is, and a lazy or optional import stays so. In a project
that does not depend on defusedxml, the fix waits for you.

```diff
-root = ET.fromstring(text)
+root = defusedxml.ElementTree.fromstring(text)
```

Declines when the call is given a parser of its own.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import builtin
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, keyword, unpacks
from wellform.python.semantics.origins import origins
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.value_types import kind

_PARSER = re.compile(r"xml\.(?:etree\.c?(ElementTree)|(?:dom\.|sax\.)?(\w+))\.(\w+)")
# How many positional arguments mean the same in defusedxml, where that is not just one.
_SHARED_ARGUMENTS = {
    "ElementTree.iterparse": 2,
    "ElementTree.XMLParser": 0,
    "expatbuilder.parse": 2,
    "expatbuilder.parseString": 2,
    "sax.make_parser": 0,
    "sax.parse": 3,
    "sax.parseString": 3,
}


@rule("B313", "B314", "B315", "B316", "B317", "B318", "B319", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    matches = [_PARSER.fullmatch(name) for name in origins(source, call.func)]
    names = {match and f"{match[1] or match[2]}.{match[3]}" for match in matches}
    if len(names) != 1 or not (name := names.pop()) or unpacks(call):
        return
    has_parser = keyword(call, "parser") or keyword(call, "parser_list")
    if has_parser or len(call.args) > _SHARED_ARGUMENTS.get(name, 1):
        return
    module, _, member = name.partition(".")
    rewrite = Rewrite(source, call).redirect(call.func, f"defusedxml.{module}", member)
    if name == "sax.parseString" and (text := argument(call, "string", 0)):
        _pass_bytes(source, rewrite, text)
    if "defusedxml" in source.manifest.requirements:
        yield rewrite.fix("Parse with defusedxml (entities are refused)", Safety.UNSAFE)
    else:
        title = "Parse with defusedxml (a new dependency; entities are refused)"
        yield rewrite.fix(title, Safety.MANUAL if source.path else Safety.UNSAFE)


def _pass_bytes(source: ProjectFile, rewrite: Rewrite, text: ast.expr) -> None:
    """The standard `sax.parseString` takes `str` too, but this one does not."""
    code, known = source.code(text), kind(source, text)
    if known is str:
        is_tight = isinstance(text, ast.Name | ast.Call | ast.Attribute | ast.Constant)
        rewrite.replace(text, f"{code}.encode()" if is_tight else f"({code}).encode()")
    elif known is not bytes:
        if not isinstance(text, ast.Name | ast.Attribute):
            raise UnsureError
        is_text = f"isinstance({code}, {builtin(source, 'str', text)})"
        rewrite.replace(text, f"{code}.encode() if {is_text} else {code}")
