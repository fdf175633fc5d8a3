"""Old versions of TLS

Unsafe: `ssl.wrap_socket`, which Python 3.12 removed, becomes a default context. That allows TLS 1.2
and later, and a client now checks the certificate against the host that it connects to.

```diff
-tls = ssl.wrap_socket(sock, ssl_version=ssl.PROTOCOL_TLSv1)
+tls = ssl.create_default_context().wrap_socket(sock, server_hostname=host)
 tls.connect((host, 443))
```

Where the host cannot be seen, and in other calls, the version is set to TLS 1.2. Declines for
`SSLv23_METHOD`, which means "negotiate", and when `*` or `**` may pass a version.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, last_name, method_call, unpacks
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition, uses
from wellform.python.semantics.scopes import position

_OLD_VERSION = re.compile(r"ssl\.PROTOCOL_(?:SSLv[23]|TLSv1|TLSv1_1)")
_OLD_METHOD = re.compile(r"OpenSSL\.SSL\.(?:SSLv[23]|TLSv1|TLSv1_1)_METHOD")


@rule("B502", "B504", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    wraps = origin(source, call.func) == "ssl.wrap_socket"
    if wraps and len(call.args) == 1 and not unpacks(call):
        options = {named.arg for named in call.keywords} - {"ssl_version"}
        if is_constant(argument(call, "server_side"), True):
            if options - {"keyfile"} == {"server_side", "certfile"}:
                yield from _as_server(source, call)
        elif not options and (host := _host(source, call)):
            yield _as_client(source, call, host)
    yield from _pinned(source, call, wraps)


def _as_server(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    rewrite, statement = Rewrite(source, call), source.statement(call)
    if source.parent(call) is not statement:
        return
    context = rewrite.fresh_name("context")
    files = filter(None, (argument(call, "certfile"), argument(call, "keyfile")))
    make, purpose = rewrite.name("ssl", "create_default_context"), rewrite.name("ssl", "Purpose")
    rewrite.above(
        statement,
        f"{context} = {make}({purpose}.CLIENT_AUTH)",
        f"{context}.load_cert_chain({', '.join(map(source.code, files))})",
    )
    rewrite.replace(call, f"{context}.wrap_socket({source.code(call.args[0])}, server_side=True)")
    yield rewrite.fix("Use a default TLS context (versions before 1.2 are refused)", Safety.UNSAFE)


def _as_client(source: ProjectFile, call: ast.Call, host: ast.expr) -> Fix:
    rewrite = Rewrite(source, call)
    context = f"{rewrite.name('ssl', 'create_default_context')}()"
    arguments = f"{source.code(call.args[0])}, server_hostname={source.code(host)}"
    rewrite.replace(call, f"{context}.wrap_socket({arguments})")
    title = "Use a default TLS context (old versions and self-signed certificates are refused)"
    return rewrite.fix(title, Safety.UNSAFE)


def _host(source: ProjectFile, call: ast.Call) -> ast.expr | None:
    """The host that the socket is connected to, before or after it is wrapped."""
    plain = definition(source, call.args[0])
    ends = [*(uses(source, plain) or ()), *(uses(source, call) or ())]
    methods = (method_call(source, end) for end in ends)
    calls = [method for method in methods if method and last_name(method.func) == "connect"]
    if isinstance(plain, ast.Call) and origin(source, plain.func) == "socket.create_connection":
        calls.append(plain)
    match calls:
        case [ast.Call(args=[ast.Tuple([ast.Constant() as host, _]), *_])]:
            return host
        case [ast.Call(args=[ast.Tuple([ast.Name() as host, _]), *_])]:
            variable = source.scopes.variable(host.id, host)
            bindings = variable.bindings
            is_settled = len(bindings) == 1 and position(bindings[0]) < position(call)
            if is_settled and source.scopes.variable(host.id, call) is variable:
                return host
    return None


def _pinned(source: ProjectFile, call: ast.Call, wraps: bool) -> Iterator[Fix]:
    rewrite = Rewrite(source, call)
    version = argument(call, "ssl_version") or argument(call, "method")
    if version and _OLD_VERSION.fullmatch(origin(source, version)):
        rewrite.redirect(version, "ssl", "PROTOCOL_TLSv1_2")
    elif version and _OLD_METHOD.fullmatch(origin(source, version)):
        rewrite.redirect(version, "OpenSSL.SSL", "TLSv1_2_METHOD")
    elif wraps and not version and len(call.args) < 6 and not unpacks(call):
        rewrite.set_keyword(call, "ssl_version", rewrite.name("ssl", "PROTOCOL_TLSv1_2"))
    else:
        return
    yield rewrite.fix("Use TLS 1.2 (all other versions are refused)", Safety.UNSAFE)
