"""What a program does with a word of its command line."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import Literal, NamedTuple

from wellform.embedded.text import HOLE

KEYWORDS = frozenset({"!", "{", "if", "then", "elif", "else", "while", "until", "do"})
ASSIGNMENT = re.compile(r"\w+=")

Language = Literal["shell", "python", "javascript", "sql", "other"]


class Program(NamedTuple):
    operand: Literal["data", "command", "file", "script", "line"] = "data"
    """Its first operand is a program with its arguments, a file to run, a script, or the first of
    the words that it joins into a script."""
    skips: int = 0
    """How many operands come before that one, as the host does for `ssh`."""
    language: Language = "shell"
    scripts: str = ""
    """A pattern for the options that take a script."""
    valued: str = ""
    """A pattern for the other options that take the next word."""
    has_risky_options: bool = False
    """Some option runs a command, or reads or writes any file."""
    runs_input: bool = False


class Role(NamedTuple):
    kind: Literal["data", "option", "program", "script", "unknown"]
    """An `option` is data unless it starts with a dash."""
    program: str = ""
    language: Language = "shell"
    before: str = ""
    """The script up to the value."""
    runs_input: bool = False
    """If the command ended here, it would run what it reads."""


_RISKY = Program(has_risky_options=True)
_SSH_OPTIONS = "-[bBcDeEFiIJlLmpPQRSwW]"
_PROGRAMS = {
    "sudo|doas": Program("command", valued="-[ugCDhprtTU]|--user|--group"),
    "env": Program("command", scripts="-S|--split-string", valued="-[uC]"),
    "exec|command|builtin|nohup|setsid|busybox|unbuffer|start": Program("command"),
    "nice|ionice|time|stdbuf|strace|xvfb-run": Program("command", valued="-[ncfoeis]"),
    "timeout|taskset|chrt|chroot|gosu|su-exec": Program("command", 1, valued="-[ks]"),
    "flock": Program("command", 1, scripts="-c|--command", valued="-[wE]"),
    "xargs|parallel": Program("command", valued="-[nIPLdsaj]", runs_input=True),
    "sshpass": Program("command", valued="-[pfd]"),
    "su|runuser|sg|script": _RISKY._replace(scripts="-[a-z]*c|--command"),
    "eval|trap|watch": Program("line", valued="-n"),
    "ssh": Program("line", 1, "shell", "-o", _SSH_OPTIONS, has_risky_options=True),
    "adb": Program("line", 1, valued="-s"),
    r"(?:ba|da|a|k|z|c|tc|fi)?sh|source|\.": Program(
        "file", scripts="-[a-zA-Z]*c[a-zA-Z]*", valued="[-+][a-z]*[oO]|--rcfile|--init-file"
    ),
    r"(?:python|pypy)[\d.]*|py": Program("file", 0, "python", "-[a-zA-Z]*c", "-[WX]"),
    "node(?:js)?|bun": Program("file", 0, "javascript", "-p?e|-p|--eval|--print", "-r"),
    "perl|ruby|lua|rscript|osascript": Program("file", 0, "other", "-[a-zA-Z]*[eE]", "-I"),
    "php": Program("file", 0, "other", "-r", "-[cd]"),
    "cmd|powershell|pwsh": Program("line", 0, "other", valued="(?i:-executionpolicy)"),
    "[gmn]?awk": Program("script", 0, "other", "-e", "-[Fv]"),
    "g?sed": Program("script", 0, "other", "-[nEr]*e|--expression", has_risky_options=True),
    "sqlite3": Program("line", 1, "other", "-cmd", has_risky_options=True),
    "psql": Program("data", 0, "sql", "-c|--command", "-[dhpU]", True, True),
    "mysql|mariadb": Program("data", 0, "sql", "-e|--execute", "-[DhPu]", True, True),
    "at|batch|crontab": Program(runs_input=True),
    "git": _RISKY._replace(
        scripts="--(?:upload-pack|receive-pack|exec|config)",
        valued="-[CbBmFn]|--(?:branch|depth|message|author|since|until|grep|git-dir|work-tree)",
    ),
    "hg|svn": _RISKY._replace(scripts="--config|--ssh", valued="-[Rrmb]"),
    "g?tar": _RISKY._replace(
        scripts="-I|--(?:to-command|use-compress-program|checkpoint-action)",
        valued="-[a-zA-Z]*[fC]|[ctx][a-z]*f|--file|--directory",
    ),
    "scp|sftp": _RISKY._replace(scripts="-[oS]", valued="-[PiF]"),
    "rsync": _RISKY._replace(scripts="-[a-z]*e|--rsh|--rsync-path", valued="--(?:ex|in)clude"),
    "curl": _RISKY._replace(valued="-[a-zA-Z]*[AHXdeou]|--(?:url|data|header|user|output)[-a-z]*"),
    "wget": _RISKY._replace(valued="-[a-z]*[OPU]|--header"),
    "find": _RISKY._replace(valued="-i?(?:name|path|regex)|-(?:type|user|size|mtime|newer)"),
    "zip|make|pip3?|nmap|yt-dlp|youtube-dl|gcc|tcpdump": _RISKY._replace(valued="-[Cfiopr]"),
}
_STARTS_A_COMMAND = re.compile("-(?:exec|ok)(?:dir)?")


def role(words: Sequence[str], start: str = "") -> Role:
    """The role of a value that follows these words, in a word that begins with `start`."""
    words = list(dropwhile(lambda word: word in KEYWORDS or ASSIGNMENT.match(word), words))
    if not words:
        return Role("unknown" if ASSIGNMENT.match(start) else "program")
    name = words[0].rpartition("/")[2].lower().removesuffix(".exe")
    if program := _program(name):
        return _role_in(name, program, words[1:], start)
    # Any program may start an interpreter that it is given by name, as `docker exec` does.
    for at, word in enumerate(words[1:], 1):
        named = _program(word.rpartition("/")[2])
        if named and named.scripts and (inner := role(words[at:], start)).kind == "script":
            return inner
    if HOLE not in name:
        return Role("data", name)
    return Role("script", "a shell") if words[-1].lower() in ("-c", "/c") else Role("unknown")


def _program(name: str) -> Program | None:
    return next((each for names, each in _PROGRAMS.items() if re.fullmatch(names, name)), None)


def _role_in(name: str, program: Program, words: Sequence[str], start: str) -> Role:
    def script(before: str) -> Role:
        return Role("script", name, program.language, before, runs_input=not before)

    awaits, operands, has_script, takes_options = "", 0, False, True
    for at, word in enumerate(words):
        is_option = takes_options and word.startswith("-")
        if _STARTS_A_COMMAND.fullmatch(word) and {";", "+"}.isdisjoint(words[at:]):
            return role(words[at + 1 :], start)
        if awaits == "value" or (awaits == "script" and not is_option):
            has_script |= awaits == "script" and program.operand != "line"
            takes_options &= awaits == "value" or program.language not in ("shell", "python")
            takes_options |= program.has_risky_options
            awaits = ""
        elif takes_options and program.scripts and re.fullmatch(program.scripts, word):
            awaits = "script"
        elif takes_options and program.valued and re.fullmatch(program.valued, word):
            awaits = "value"
        elif is_option:
            takes_options = word != "--"
        elif operands == program.skips and program.operand == "command" and not has_script:
            return role(words[at:], start)
        elif operands == program.skips and program.operand == "line":
            return script(" ".join([*words[at:], start]))
        else:
            operands += 1
            takes_options &= program.operand != "file"
    if awaits:
        return script(start) if awaits == "script" else Role("data", name)
    if program.scripts and takes_options and (flag := re.match(f"(?:{program.scripts})=?", start)):
        return script(start[flag.end() :])
    if operands == program.skips and program.operand != "data" and not has_script:
        if program.operand in ("script", "line"):
            return script(start)
        is_command = program.operand == "command"
        return role([], start) if is_command else Role("program", name, runs_input=True)
    is_risky = program.has_risky_options or (has_script and bool(program.scripts))
    may_be_option = takes_options and is_risky and re.fullmatch(r"|-[-\w]*", start)
    runs_input = program.runs_input and not has_script
    return Role("option" if may_be_option else "data", name, before=start, runs_input=runs_input)
