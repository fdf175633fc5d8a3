"""Command lines."""

_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "cmd", "cmd.exe", "powershell", "pwsh"})


def is_shell(program: str) -> bool:
    return program.rpartition("/")[2] in _SHELLS


def is_script_flag(word: str) -> bool:
    return word.lower() in ("-c", "-lc", "/c", "-command")
