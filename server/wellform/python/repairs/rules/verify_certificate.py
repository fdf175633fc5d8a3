"""Clients that trust any certificate

Unsafe: turns the check back on. A server with a self-signed certificate is refused until its
authority is trusted. The standard library's clients for mail and FTP get a default context, and a
context of your own loads the system's authorities if it has none.

```diff
-requests.get(url, verify=False)
+requests.get(url, verify=True)
-server.starttls()
+server.starttls(context=ssl.create_default_context())
```

Declines for a library that is not known, for a server's context, and for one that wraps a socket
without a host name.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import (
    argument,
    dotted,
    is_constant,
    keyword,
    last_name,
    unpacks,
)
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import assigned, definition

_TITLE = "Verify the certificate (self-signed ones are refused)"
_TAKES_A_CONTEXT = re.compile(
    r"(smtplib|poplib|ftplib|imaplib)\.(?:\w+_(?:SSL|TLS)|\w+\(\)\.(?:starttls|stls))"
)
_SERVES = re.compile(r"CLIENT_AUTH|PROTOCOL_TLS_SERVER|server_side=True")


@rule("B501", on=ast.Call)
def repair_call(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    function, rewrite = origin(source, call.func), Rewrite(source, call)
    options = (argument(call, name) for name in ("ssl", "verify_ssl", "validate_cert"))
    switch = next((each for each in options if is_constant(each, False)), None)
    required = argument(call, "cert_reqs")
    if function.startswith(("requests.", "httpx.")) and is_constant(
        argument(call, "verify"), False
    ):
        rewrite.set_keyword(call, "verify", "True")
    elif function.startswith(("aiohttp.", "tornado.")) and switch:
        rewrite.remove(call, switch)
    elif function.startswith("urllib3.") and required:
        rewrite.replace(required, source.code(required).replace("CERT_NONE", "CERT_REQUIRED"))
    elif (client := _TAKES_A_CONTEXT.fullmatch(function)) and not unpacks(call):
        if keyword(call, "keyfile") or keyword(call, "certfile"):
            return
        name = "ssl_context" if client[1] == "imaplib" else "context"
        rewrite.set_keyword(call, name, f"{rewrite.name('ssl', 'create_default_context')}()")
    else:
        return
    yield rewrite.fix(_TITLE, Safety.UNSAFE)


@rule("B501", on=ast.Assign)
def repair_setting(source: ProjectFile, setting: ast.Assign) -> Iterator[Fix]:
    target, rewrite = setting.targets[0], Rewrite(source, setting)
    if not isinstance(target, ast.Attribute) or not dotted(target):
        return
    if target.attr == "verify":
        yield rewrite.replace(setting.value, "True").fix(_TITLE, Safety.UNSAFE)
        return
    scope, context = source.function(setting) or source.module, dotted(target.value)
    members = [n for n in ast.walk(scope) if dotted(getattr(n, "value", None) or n) == context]
    names = set(map(last_name, members))
    wraps = [source.parent(each) for each in members if last_name(each) == "wrap_socket"]
    if _SERVES.search(ast.unparse(scope)) or not all(map(_names_its_host, wraps)):
        return
    for member in (each for each in members if isinstance(each, ast.Attribute)):
        value = assigned(source, member) if isinstance(member.ctx, ast.Store) else None
        if value and member.attr == "check_hostname":
            rewrite.replace(value, "True")
        elif value and member.attr == "verify_mode" and last_name(value) == "CERT_NONE":
            rewrite.redirect(value, "ssl", "CERT_REQUIRED")
    made = definition(source, target.value)
    if origin(source, made).startswith("ssl._create"):
        return
    is_bare = origin(source, made) == "ssl.SSLContext()" and isinstance(made, ast.Call)
    if is_bare and names.isdisjoint({"load_verify_locations", "load_default_certs"}):
        rewrite.below(source.statement(made), f"{context}.load_default_certs()")
    yield rewrite.fix(_TITLE, Safety.UNSAFE)


def _names_its_host(call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and keyword(call, "server_hostname") is not None
