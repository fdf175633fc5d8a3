"""YAML that can build any object

Moves PyYAML's `load` to `safe_load`, and `CLoader` to `CSafeLoader`. Safe when the call names no
loader, which PyYAML 6 refuses. Unsafe when it names one, or the project asks for an older PyYAML,
since documents may rely on `!!python/` tags.

```diff
-yaml.load(stream, Loader=yaml.Loader)
+yaml.safe_load(stream)
```

Declines for ruamel.yaml, for `BaseLoader` and loaders of your own, and in a project that registers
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
from wellform.python.semantics.project_file import ProjectFile

_UNSAFE_LOADER = re.compile(r"yaml\.(?:loader\.|cyaml\.)?(C?)(?:Full|Unsafe)?Loader")
_BEFORE_6 = re.compile(r"(?:==|~=?|\^|<=?)\s*[0-5]\b|<\s*6(?:\.0)*(?![.\d])")
_CUSTOM_TAGS = re.compile(rb"\b(?:add_(?:multi_)?constructor|add_\w+_resolver|YAMLObject)\b")


@rule("B506", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) != "yaml.load" or unpacks(call):
        return
    if source.is_anywhere(_CUSTOM_TAGS) or source.once(ProjectFile.is_own, "yaml"):
        return
    rewrite, loader = Rewrite(source, call), argument(call, "Loader", 1)
    if loader is None:
        rewrite.redirect(call.func, "yaml", "safe_load")
        if _BEFORE_6.search(source.manifest.requirements.get("pyyaml", "")):
            yield rewrite.fix("Use `yaml.safe_load` (`!!python/` tags are refused)", Safety.UNSAFE)
        else:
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
