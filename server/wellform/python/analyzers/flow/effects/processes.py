"""Running other programs."""

import re
from collections.abc import Sequence

from wellform.embedded import programs, shell
from wellform.embedded.text import HOLE
from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, edits
from wellform.python.analyzers.flow.domain.evidence import EACH, Split
from wellform.python.analyzers.flow.domain.strings import Piece
from wellform.python.analyzers.flow.domain.values import (
    UNKNOWN,
    Shape,
    Value,
    constant,
    join_all,
    mixed,
)

_RUNNERS = "<runners>"
_TELLING_WORD = re.compile(r"""["'](-c|/c|clone|ls-remote)["']""")
"""It tells what an unknown program does with its later words."""


def run(call: Call) -> Value | None:
    """`subprocess.run`, and the functions that take the same arguments."""
    command, uses_shell = call.get(0, "args") or call.spread or UNKNOWN, call.get("shell")
    executable = None if call.lacks("executable") else call.get("executable")
    if executable:
        call.reach("program", executable)
    if uses_shell and uses_shell.truth is not False:
        is_list = command.shape is Shape.SEQUENCE
        line = containers.item(command, constant(0), 0) if is_list else command
        call.reach("subprocess-command", line)
        readers = [each.words for each in shell.commands(line.text or HOLE)]
    else:
        readers = [_without_shell(call, command, executable)]
    return _started(call, readers)


def _started(call: Call, readers: Sequence[Sequence[str]]) -> Value | None:
    """A process remembers which of its programs would run what it is sent."""
    runners = [each.program for each in map(programs.role, readers) if each.runs_input]
    _send(call, runners, call.get("input"))
    if not (runners and call.name in ("Popen", "create_subprocess_exec")):
        return None
    process = call.fresh("subprocess.Popen()")
    return containers.with_attribute(process, _RUNNERS, join_all(map(constant, runners)))


def standard_input(call: Call) -> Value:
    runners = containers.attribute(call.owner, _RUNNERS) or UNKNOWN
    return containers.with_attribute(Value(origins=(call.origin,)), _RUNNERS, runners)


def send(call: Call) -> None:
    """`communicate`, or a write to the process's `stdin`."""
    runners = containers.attribute(call.owner, _RUNNERS) or UNKNOWN
    _send(call, runners.strings, call.get(0, "input"))


def _send(call: Call, runners: Sequence[str], given: Value | None) -> None:
    if given and runners:
        lines = (_before(programs.with_a_script(each)) for each in runners)
        call.reach("program", *(edits.placed(given, each) for each in lines))


def run_words(call: Call) -> Value | None:
    words = containers.sequence(call.args, call.spread)
    return _started(call, [_without_shell(call, words, call.get("executable"))])


def run_line_or_words(call: Call) -> None:
    """anyio gives a string to the shell."""
    command = call.argument(0, "command")
    if command.parts:
        _without_shell(call, command, None)
    else:
        call.reach("command", command)


def git(call: Call) -> None:
    """GitPython runs the method's name as a command of git, with the arguments as its words."""
    words = containers.sequence([constant("git"), constant(call.name.replace("_", "-"))])
    for each in call.args:
        words = containers.extended(words, each if each.parts else containers.sequence([each]))
    _without_shell(call, containers.extended(words, containers.sequence([], call.spread)), None)


def replace_process(call: Call) -> None:
    """`os.execv`, `os.spawnl` and their kin take the program, and then all the arguments."""
    executable, *rest = [*call.args[1 if call.name.startswith("spawn") else 0 :], UNKNOWN]
    is_listed = "v" in call.name or call.name.startswith("posix")
    call.reach("program", executable)
    words = rest[0] if is_listed and rest else containers.sequence(rest[:-1], call.spread)
    _without_shell(call, words, executable)


def spawn(call: Call) -> None:
    """pexpect splits its command, unless it is given the arguments in a list."""
    command, arguments = call.argument(0, "command"), call.get(1, "args")
    if arguments and arguments.parts:
        _without_shell(call, containers.extended(containers.sequence([command]), arguments), None)
    else:
        call.reach("split-line", command)


def split(call: Call) -> Value:
    """The words keep the line around them, which tells what program they are for."""
    return edits.cut(call.first, Split(call.site), keeps_start=True)


def joined(call: Call) -> Value:
    """`shlex.join` quotes each word."""
    quote = Value(origins=("shlex.quote",))
    words = containers.exact(call.first) or [containers.element(call.first)] * 2
    quoted = [call.host.invoke(quote, Call(call.host, call.node, None, [each])) for each in words]
    pieces = [Piece(each) for word in quoted for each in (constant(" "), word)]
    return call.host.string(pieces[1:], call.node)


def located(call: Call) -> Value:
    """The path of a program, of which the name is known."""
    name = call.get(0) or constant("python")
    return mixed([name, UNKNOWN])._replace(text=f"{HOLE}/{name.text or HOLE}")


def _without_shell(call: Call, command: Value, executable: Value | None) -> list[str]:
    """Returns the words that are known by their position."""
    if not command.parts or command.shape is not Shape.SEQUENCE:
        call.reach("split-line", command)
        return shell.commands(command.text)[0].words
    values = [each for _, each in command.parts.known]
    values[:1] = [executable._replace(taints=())] if executable else values[:1]
    lines: list[list[str]] = [[]]
    for at, value in enumerate(values):
        after = "".join(shell.SEPARATOR + (each.text or HOLE) for each in values[at + 1 : at + 2])
        call.reach("program", *(edits.placed(value, _before(each), after) for each in lines))
        versions = value.strings if len(lines) == 1 else []
        lines = [[*line, word] for line in lines for word in versions or [value.text or HOLE]]
    if rest := command.parts.rest:
        # Where the order is lost, the options may have been ended before the value.
        ended = ["--"] if re.search("""["']--["']""", call.site.unit.text) and values else []
        if not values and all(HOLE in at.before for each in rest.taints for at in each.slots):
            lines = [[HOLE]]  # it is filled into the words of a command that is set elsewhere
        elif not values and not _may_lead(command, rest):
            lines = [[HOLE, *_TELLING_WORD.findall(call.site.unit.text)[:1]]]
        call.reach("program", *(edits.placed(rest, _before(each + ended)) for each in lines))
    return lines[0]


def _may_lead(command: Value, words: Value) -> bool:
    """Not single words that this function puts beside unknown ones, as in `COMMAND + [name]`."""
    is_a_list = any(EACH in each.name or Split in map(type, each.name) for each in words.taints)
    return words.is_traced or is_a_list or int in map(type, command.identity)


def _before(words: Sequence[str]) -> str:
    return "".join(word + shell.SEPARATOR for word in words)
