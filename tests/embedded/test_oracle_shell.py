"""`sh` runs each command line in a scratch folder, where the only programs are stubs."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from crossing import COMMON, Language, cross, guards, lines

from tools import tool

_SINKS = "import subprocess\nrun, call = os.system, subprocess.run"
_REAL = ("sh", "env", "nice", "timeout", "xargs", "find", "cat")
_LOG = r"""printf '%s\0' "$@" '<end>' >&3"""
_STUBS = {
    "show": f'set -- show "$@"; {_LOG}',
    "stub": f'set -- stub "$@"; {_LOG}',
    "git": f'set -- git "$@"; {_LOG}',
    "ssh": 'shift; exec sh -c "$*"',
}
_HOSTILE = [
    *("stub", "; stub", "$(stub)", "`stub`", "| stub", "& stub", "\nstub", "a\n", "a stub", "*"),
    *(
        "'; stub; '",
        '"; stub; "',
        "\\'; stub #",
        "'$(stub)'",
        "$SECRET",
        "--stub",
        "a_stub",
        "{0.__class__}{0.__doc__}",
        ">a",
    ),
]
_GUARDS = guards(r"""
t = shlex.quote(shlex.quote(t))
t = shlex.quote(t)[1:-1]
t = shlex.quote(t).strip("'")
t = shlex.quote(t).lower()
t = shlex.quote(t.strip()[:9])
t = re.sub("'", "", shlex.quote(t))
t = shlex.join([t])
t = "%.9s" % shlex.quote(t)
t = shlex.quote(t).format(1)
t = t.replace("'", "'\\''")
t = t.replace("'", "\\'")
t = t.replace("'", "")
t = t.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$").replace("`", "\\`")
t = t.replace('"', '\\"').replace("$", "\\$").replace("`", "\\`").replace("\\", "\\\\")
t = re.sub(r"[;&|`$<>()]", "", t)
t = re.escape(t)
t = t.lstrip("-")
if not t.startswith("-") THEN t = shlex.quote(t)
if not t.startswith("-") THEN t = t.strip()
if "'" not in t THEN t = shlex.quote(t)[1:]
""")
_CONTEXTS = lines(r"""
run(f"show {t}")
run(f"show {t} stub")
run(f"show --name={t}.1")
run(f"show '{t}'")
run(f'show "{t}"')
run(f"show \"it's\" {t}")
run(f"show # {t}")
run(f"show $(show {t})")
run(f"show; $(echo {t})")
run(f"eval show $(echo {t})")
run(f"cat <<END\n{t}\nEND\nshow")
run(f"{t} a; show")
run(f"A={t}; $A; show")
run(f"for each in {t}; do $each; done; show")
run(f"env -u A nice -n 1 {t}; show")
run(f"timeout --signal KILL 5 {t}; show")
run(f"env A=1 timeout 5 show {t}")
run(f"eval show {t}")
run(f"sh -c 'show {t}'")
run("sh -c " + shlex.quote(f"show {t}"))
run(f"ssh host show {t}")
run(f"echo {t} | cat; show")
run(f"echo show {t} | sh")
run(f"echo show {t} | (sh -s a)")
run(f"(echo show {t}; echo show) | sh")
run(f"echo show {t} > script; sh script")
run(f"git log {t}")
call(["show", t])
call(["sh", "-ec", f"show {t}"])
call(["sh", "-c", 'show "$1"', "sh", t])
call(["sh", "-c", 'show; eval "$1"', "sh", t])
call(["sh", "-c", 'show; "$@"', "sh", t])
call(["env", "-vu", "A", "sh", "-c", f"show {t}"])
call(["ssh", "host", "show", t, "stub"])
call(["find", ".", "-maxdepth", "0", "-exec", "sh", "-c", f"show {t}", ";"])
call(["git", "log", t])
call(["git", "log", "--", t])
call(["git", "log", os.path.join("a", t)])
call(shlex.split(f"git log {t}"))
call("cat | sh", shell=True, input=f"show {t}")
""")


class Shell:
    """One `sh` forks for every line, since starting it anew would take most of the time."""

    def __init__(self, folder):
        programs, self.work = folder / "bin", folder / "work"
        programs.mkdir()
        self.work.mkdir()
        for name in _REAL:
            (programs / name).symlink_to(tool(name))
        for name, body in _STUBS.items():
            (programs / name).write_text(f"#!{shutil.which('sh')}\n{body}\n")
            (programs / name).chmod(0o755)
        (self.work / "secret").touch()
        (self.work / "script").touch()
        variables = {"PATH": str(programs), "HOME": str(self.work), "SECRET": "secret"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([programs / "sh"], cwd=self.work, env=variables, **pipes)
        self._send("show() { " + _STUBS["show"] + "; }; git() { " + _STUBS["git"] + "; }")

    def run(self, line):
        if "/" in line and ">" in line:  # it could write outside the folder
            return []
        script = shlex.quote(line + "\nwait")
        self._send(f"(eval {script}) 3>&1 >/dev/null 2>&1 </dev/null; printf '\\3'")
        log = b""
        while not log.endswith(b"\3"):
            log += os.read(self.process.stdout.fileno(), 1 << 16)
        calls = [
            each.split("\0")[:-1] for each in log.decode(errors="replace").split("<end>\0")[:-1]
        ]
        made = [each for each in self.work.iterdir() if each.name not in ("secret", "script")]
        for each in made:
            each.unlink()
        return [*(fact for each in calls for fact in _facts(*each)), *(["a file"] if made else [])]

    def call(self, words, shell=False, input=None):
        line = words if shell else shlex.join(words)
        return self.run(line if input is None else f"printf %s {shlex.quote(input)} | {line}")

    def _send(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()


def _facts(program, *words):
    """Digits and spaces may make more words, as long as these are numbers."""
    yield program
    yield from ("a word" for each in words if re.search("[a-zA-Z]", each))
    yield from ("an expansion" for each in words if "secret" in each)
    if program == "git" and "--" not in words[:2]:
        yield from ("an option" for each in words if re.match("--?[a-z]", each))


@pytest.fixture
def shell(tmp_path):
    real = Shell(tmp_path)
    oracles = {"run": real.run, "call": lambda *words, **more: real.call(*words, **more)}
    with real.process:
        yield Language(_SINKS, oracles, _CONTEXTS, COMMON + _GUARDS, _HOSTILE, grain=1)


def test_what_is_called_safe_runs_nothing_else(shell):
    cross(shell).check(at_least=800)
