"""YAML that can build any object

Moves PyYAML's `load` to `safe_load`, and `CLoader` to `CSafeLoader`. Safe when the call names no
loader. Unsafe when it names one, since documents may rely on its `!!python/` tags.

```diff
-yaml.load(stream, Loader=yaml.Loader)
+yaml.safe_load(stream)
```

Declines for ruamel.yaml, for `BaseLoader` and loaders of your own, and in a file that registers
constructors.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, unpacks
from wellform.python.semantics.origins import origin, origins
from wellform.python.semantics.source import Source

_UNSAFE_LOADER = re.compile(r"yaml\.(?:loader\.|cyaml\.)?(C?)(?:Full|Unsafe)?Loader")
_CUSTOM_TAGS = re.compile(r"\b(?:add_(?:multi_)?constructor|add_\w+_resolver|YAMLObject)\b")


@rule("B506", on=ast.Call)
def repair(source: Source, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) != "yaml.load" or unpacks(call):
        return
    if _CUSTOM_TAGS.search(source.text):
        return
    rewrite, loader = Rewrite(source, call), argument(call, "Loader", 1)
    if loader is None:
        rewrite.redirect(call.func, "yaml", "safe_load")
        yield rewrite.fix("Use `yaml.safe_load`", Safety.SAFE)
        return
    known = [_UNSAFE_LOADER.fullmatch(name) for name in origins(source, loader)]
    if not all(known):
        return
    if all(match and match[1] for match in known):
        name = "CSafeLoader"
        rewrite.redirect(loader, "yaml", name)
    else:
        name = "safe_load"
        rewrite.redirect(call.func, "yaml", name).remove(call, loader)
    yield rewrite.fix(f"Use `yaml.{name}` (`!!python/` tags are refused)", Safety.UNSAFE)
