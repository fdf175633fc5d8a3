"""A command as a list of arguments, which needs no shell."""

import ast
import re

from wellform.core.text import Edit
from wellform.embedded import shell
from wellform.python.repairs.commands.values import Values
from wellform.python.repairs.writing.literals import literal
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import keyword, method_call
from wellform.python.semantics.libraries.shell import CommandLine
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Template

_PLAIN_ON_WINDOWS = re.compile(r"(?:ping|nslookup|tracert|netstat|curl|git) [^%\\^\"']*")
"""Programs, as opposed to the shell's own commands, with nothing that it would read."""


def arguments(values: Values, line: CommandLine) -> str:
    """The line's words, as the items of a list."""
    text = line.template
    if shell.is_needed(text.text) or not line.takes_as_data(text.holes, values.is_tainted):
        raise UnsureError
    if line.is_for_cmd and not (text.holes and _PLAIN_ON_WINDOWS.fullmatch(text.text)):
        raise UnsureError
    words = [line.unquoted(word) for word in line.words()]
    if any(line.is_quoted(hole) for word in words for hole in word.holes):
        raise UnsureError  # no shell will remove its quotes
    end = values.end_options(words, may_use_dashes=not line.is_for_cmd)
    codes = [literal(values.source, w, line.node, [*map(values.splice, w.holes)]) for w in words]
    if end is not None:
        codes.insert(end, literal(values.source, Template("--", quote=text.quote[:1]), line.node))
    return ", ".join(codes)


def drop_shell(rewrite: Rewrite, source: ProjectFile, call: ast.Call) -> None:
    """Make a call that is given a list start its program by itself."""
    function = origin(source, call.func)
    flag, is_plain = keyword(call, "shell"), len(call.args) == 1 and not call.keywords
    if keyword(call, "executable"):
        raise UnsureError
    if flag and function.startswith("subprocess."):
        rewrite.remove(call, flag)
    elif is_spread(source, call) and not flag:
        rewrite.redirect(call.func, function.rpartition(".")[0], "create_subprocess_exec")
    elif function == "os.system" and is_plain and isinstance(source.parent(call), ast.Expr):
        rewrite.redirect(call.func, "subprocess", "call")
    elif function == "os.popen" and is_plain and (read := _read_of(source, call)):
        pipe = rewrite.name("subprocess", "PIPE")
        is_old = source.manifest.supports_python_before(3, 7)
        rewrite.redirect(call.func, "subprocess", "run")
        rewrite.insert(
            call, 1, f"stdout={pipe}", "universal_newlines=True" if is_old else "text=True"
        )
        rewrite.edit(Edit(source.end(read.func) - len("read"), source.end(read), "stdout"))
    else:
        raise UnsureError


def is_spread(source: ProjectFile, call: ast.Call) -> bool:
    """Whether the call's other form takes the words one by one."""
    return len(call.args) == 1 and origin(source, call.func).endswith(".create_subprocess_shell")


def _read_of(source: ProjectFile, stream: ast.Call) -> ast.Call | None:
    match call := method_call(source, stream):
        case ast.Call(ast.Attribute(attr="read"), [], []):
            return call
    return None
