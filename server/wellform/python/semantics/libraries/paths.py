"""What a call does with the path that it is given."""

import ast
import re

from wellform.python.semantics.calls import argument, last_name, method_call, passed_to, string
from wellform.python.semantics.origins import origin
from wellform.python.semantics.source import Source

_OPENS = re.compile(r"(?:builtins|io|codecs|gzip|bz2|lzma|tarfile)\.open|zipfile\.ZipFile")
_COPIES = re.compile(r"shutil\.copy(?:2|file)?|urllib\.request\.urlretrieve")
_SAVES = re.compile(r"savefig|to_(?:csv|json|parquet|pickle)")


def write_mode(source: Source, path: ast.expr) -> str | None:
    """The mode in which `path` is opened, by a call that creates the file if it is missing."""
    call = passed_to(source, path)
    if call is None:
        return None
    function = origin(source, call.func)
    if _OPENS.fullmatch(function) and call.args[:1] == [path]:
        mode = string(argument(call, "mode", 1)) or "r"
        return None if mode.startswith("r") else mode
    if function == "pathlib.Path" and call.args == [path] and (use := method_call(source, call)):
        return "w" if last_name(use.func) in ("write_text", "write_bytes") else None
    is_copied_to = _COPIES.fullmatch(function) and call.args[1:2] == [path]
    # Not `numpy.save`, which adds an extension to the name.
    saves = last_name(call.func) == "save" and not function.startswith("numpy.")
    is_saved_to = (saves or _SAVES.fullmatch(last_name(call.func))) and call.args == [path]
    return "w" if is_copied_to or is_saved_to else None


def is_made_folder(source: Source, path: ast.expr) -> bool:
    call = passed_to(source, path)
    return call is not None and (
        origin(source, call.func) in ("os.mkdir", "os.makedirs")
        or last_name(call.func) == "extractall"
    )
