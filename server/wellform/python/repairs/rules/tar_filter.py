"""Archives that write outside their folder

Unsafe: adds `filter="data"`, which needs Python 3.11.4 or a security release of an older one.
Members that leave the folder, links that point out of it and devices are refused, and owners are
not kept. If the project supports an older Python, the fix waits for you.

```diff
-archive.extractall(folder)
+archive.extractall(folder, filter="data")
```

Declines for zip files and other archives that may not be tar files, and when a filter is given.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import keyword, unpacks_keywords
from wellform.python.semantics.index.symbols import UNKNOWN
from wellform.python.semantics.origins import origins
from wellform.python.semantics.project_file import ProjectFile

_TAR_FILE = re.compile(r"tarfile\.(?:open|TarFile(?:\.\w*open)?)\(\)\.extract(?:all)?")


@rule("B202", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if keyword(call, "filter") or unpacks_keywords(call):
        return
    # Bandit flags any `extractall` in a file that imports tarfile.
    is_only_kind = not source.once(_opens_other_archives)
    if all(
        _TAR_FILE.fullmatch(name) or (name == f"{UNKNOWN}.extractall" and is_only_kind)
        for name in origins(source, call.func)
    ):
        rewrite = Rewrite(source, call).set_keyword(call, "filter", quoted(source, "data"))
        title = "Extract with the `data` filter (links that lead out are refused, owners not kept)"
        may_be_unknown = source.manifest.supports_python_before(3, 11, 4)
        yield rewrite.fix(title, Safety.MANUAL if may_be_unknown else Safety.UNSAFE)


def _opens_other_archives(source: ProjectFile) -> bool:
    return bool(re.search(r"zip_?f|ZipFile|rarfile|py7zr", source.text))
