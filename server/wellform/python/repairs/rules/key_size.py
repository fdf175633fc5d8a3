"""Keys that are short enough to break

Unsafe: RSA and DSA keys get 2048 bits, and a small curve becomes P-256. Keys and signatures get
longer.

```diff
-rsa.generate_private_key(public_exponent=65537, key_size=1024)
+rsa.generate_private_key(public_exponent=65537, key_size=2048)
```

Declines for a DSA key with given domain parameters, which fix its size.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile

_ASYMMETRIC = "cryptography.hazmat.primitives.asymmetric"
_SIZE_ARGUMENT = {
    f"{_ASYMMETRIC}.rsa.generate_private_key": ("key_size", 1),
    f"{_ASYMMETRIC}.dsa.generate_private_key": ("key_size", 0),
    **{
        f"{package}.PublicKey.{algorithm}.generate": ("bits", 0)
        for package in ("Crypto", "Cryptodome")
        for algorithm in ("RSA", "DSA")
    },
}
_BITS = 2048


@rule("B505", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    function, rewrite = origin(source, call.func), Rewrite(source, call)
    if function == f"{_ASYMMETRIC}.ec.generate_private_key":
        if curve := argument(call, "curve", 0):
            rewrite.replace(curve, f"{rewrite.name(f'{_ASYMMETRIC}.ec', 'SECP256R1')}()")
            yield rewrite.fix("Use the curve P-256 (keys and signatures get longer)", Safety.UNSAFE)
    elif function in _SIZE_ARGUMENT and not (".DSA." in function and argument(call, "domain", 2)):
        match argument(call, *_SIZE_ARGUMENT[function]):
            case ast.Constant(int(bits)) as size if bits < _BITS:
                title = f"Use {_BITS} bits (keys and signatures get longer)"
                yield rewrite.replace(size, str(_BITS)).fix(title, Safety.UNSAFE)
