"""Running other programs."""

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import HOLE, UNKNOWN, Shape, Value, constant
from wellform.python.embedded import shell


def run(call: Call) -> None:
    """`subprocess.run`, and the functions that take the same arguments."""
    command, uses_shell = call.get(0, "args") or call.spread or UNKNOWN, call.get("shell")
    if uses_shell and uses_shell.truth is not False:
        call.reach("subprocess-command", command)
    else:
        _without_shell(call, command)


def run_words(call: Call) -> None:
    _without_shell(call, containers.sequence(call.args, call.spread))


def _without_shell(call: Call, words: Value) -> None:
    """The data must choose the program, or be the script of a shell."""
    if words.shape is not Shape.SEQUENCE:
        has_fixed_program = words.text.split(" ")[0].strip(HOLE)
        return call.reach("program", UNKNOWN, *([] if has_fixed_program else [words]))
    program, flag, script = (containers.item(words, constant(at), at) for at in range(3))
    may_be_shell = not program.strings and any(map(shell.is_script_flag, flag.strings))
    if may_be_shell or any(map(shell.is_shell, program.strings)):
        call.reach("program-script", script, flag, UNKNOWN)
    return call.reach("program", program, UNKNOWN)
