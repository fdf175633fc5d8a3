"""What to do about the findings that no rewrite can settle."""

import ast
from collections.abc import Iterator
from typing import Any

from wellform.python.semantics.libraries.digests import names_a_password

_PICKLE = (
    "Unpickling runs code that the data chooses. Load only what you wrote yourself, or check an "
    "HMAC first. JSON suits new data, but cannot read existing pickles."
)
_TELNET = "Telnet sends passwords in the clear. Use SSH, which the server must offer too."
_FTP = (
    "FTP sends passwords in the clear. If the server offers it, use `ftplib.FTP_TLS` with "
    "`ssl.create_default_context()` and `prot_p()`, or SFTP."
)
_XML = "Parse untrusted XML with defusedxml. Building and writing XML is safe."
_ESCAPE = "Escape the values first: `format_html` in Django, `Markup(...).format` in MarkupSafe."
_DJANGO_SQL = "Use the ORM's own filters, or keep the SQL constant and pass values in `params`."

_PASSWORD_HASH = (
    "No fast hash suits a password, SHA-256 included. Use `hashlib.scrypt` or Argon2 with a random "
    "salt, and hash each stored password again at its next login."
)

_BY_CODE = {
    "B102": "Look up what to run in a dictionary of allowed functions. Emptying the globals does "
    "not make `exec` safe.",
    "B112": "Catch only the exceptions that you expect, or log the error before going on.",
    "B301": _PICKLE,
    "B302": "Load only what you wrote yourself. Use JSON for data from elsewhere.",
    "B304": "Use AES-GCM or ChaCha20-Poly1305. Existing data must be encrypted again.",
    "B305": "ECB shows patterns in the data. Use GCM, with a new nonce for each message.",
    "B308": _ESCAPE,
    "B310": "`urlopen` also reads `file:` URLs. Check that the scheme is `https` or `http` first.",
    "B312": _TELNET,
    "B321": _FTP,
    "B401": _TELNET,
    "B402": _FTP,
    "B403": _PICKLE,
    "B404": "Pass commands as lists, without `shell=True`.",
    **dict.fromkeys((f"B{number}" for number in (*range(313, 320), *range(405, 410))), _XML),
    "B411": "Call `defusedxml.xmlrpc.monkey_patch()` before talking to an untrusted peer.",
    "B413": "PyCrypto is abandoned. Use `cryptography`, or check that this is PyCryptodome.",
    "B601": "The remote shell reads this command. Pass each value through `shlex.quote`.",
    "B603": "Check that no untrusted value can choose the program, or pass for an option.",
    "B607": "Give the program's full path if `PATH` cannot be trusted.",
    "B609": "A file named like an option changes this command. Write `./*`, or put `--` first.",
    "B610": _DJANGO_SQL,
    "B611": _DJANGO_SQL,
    "B614": "Pass `weights_only=True`, or store the weights as safetensors.",
    "B615": "Pass `revision=` with the hash of a commit that you have checked.",
    "B703": _ESCAPE,
    "B704": _ESCAPE,
}


def advice(code: str, node: Any) -> str | None:
    if code in ("B303", "B324") and names_a_password(_ancestors(node)):
        return _PASSWORD_HASH
    return _BY_CODE.get(code)


def _ancestors(node: Any) -> Iterator[ast.AST]:
    while node := getattr(node, "_bandit_parent", None):
        yield node
