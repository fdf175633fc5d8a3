"""Where `--` can go in a command, so that no value is taken for an option."""

import getopt
import re
from collections.abc import Sequence

from wellform.embedded.text import HOLE

_SHORT_OPTIONS = {
    "cat": "AbEnsTv",
    "cp": "afiLnpRruv",
    "curl": "A:d:fH:IikLm:Oo:Ssu:vX:",
    "du": "acd:hkms",
    "file": "biLz",
    "git clone": "b:nqv",
    "grep": "A:B:C:cEFHhIiLlm:noqRrsvwx",
    "gunzip|gzip": "123456789cdfkqrv",
    "head|tail": "c:fn:qv",
    "ls": "1AadFhilRrSt",
    "md5sum|sha1sum|sha256sum|rmdir|touch": "",
    "mkdir": "m:pv",
    "mv": "finuv",
    "rm": "dfiRrv",
    "rsync": "ahlPpqrtuvz",
    "scp": "Ci:P:pqr",
    "stat": "c:Lt",
    "wc": "clmw",
    "wget": "cO:P:qT:t:",
}
"""For programs that honour `--`, the common options as `getopt` takes them."""
_PLAIN_LONG_OPTION = re.compile(r"--[\w-]+=.*|--(?:force|insecure|quiet|recursive|silent|verbose)")


def end_of_options(words: Sequence[str]) -> int | None:
    """The index of the first operand, if one of them starts with a value and no option follows."""
    for length in (2, 1):
        name = " ".join([words[0].rpartition("/")[2], *words[1:length]]) if words else ""
        for pattern, options in _SHORT_OPTIONS.items():
            if re.fullmatch(pattern, name) and not re.search(r"\$| --(?: |$)", " ".join(words)):
                operands = _operands(words[length:], options)
                is_open = any(word.startswith(HOLE) for word in operands)
                first = len(words) - len(operands)
                is_last = not any(word.startswith("-") and word != "-" for word in words[first:])
                return first if is_open and is_last else None
    return None


def _operands(words: Sequence[str], options: str) -> list[str]:
    """There are none if an option is not known, since it may take the next word."""
    try:
        return getopt.getopt([w for w in words if not _PLAIN_LONG_OPTION.fullmatch(w)], options)[1]
    except getopt.GetoptError:
        return []
