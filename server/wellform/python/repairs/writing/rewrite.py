"""Collects the edits of one fix, with the imports that they need."""

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import pairwise
from typing import Self

from wellform.core.fixes import FileEdits, Fix, Safety, minimal
from wellform.core.text import Edit, Snapshot, line_end, line_start
from wellform.python.repairs.writing.importing import import_edit, reference, together
from wellform.python.repairs.writing.items import Bracketed, Items
from wellform.python.semantics.calls import keyword
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import first_free, position
from wellform.python.semantics.source import UnsureError
from wellform.python.syntax.lexer import comments


class Rewrite:
    def __init__(self, source: ProjectFile, at: ast.AST) -> None:
        """New names are chosen to mean the right thing at the node `at`."""
        self._source, self._at = source, at
        self._edits: list[Edit] = []
        self._imports: set[str] = set()
        self._overwritten: list[tuple[ast.stmt, str]] = []
        self._parts = [self]
        self._claims: set[Hashable] = set()

    def at(self, source: ProjectFile, node: ast.AST) -> "Rewrite":
        """Go on with the same fix at another place, which may be in another file."""
        part = Rewrite(source, node)
        part._parts = self._parts
        self._parts.append(part)
        return part

    def name(self, module: str, member: str, *, prefer_from: bool = False) -> str:
        """Spell a module's member, and import it if need be."""
        code, statement = reference(self._source, self._at, module, member, prefer_from=prefer_from)
        self._imports.update(filter(None, [statement]))
        return code

    def submodule(self, package: str, name: str) -> str:
        """Spell a module that importing its package does not load."""
        source, at = self._source, self._at
        code, statement = reference(source, at, package, name, prefer_from=True, is_module=True)
        self._imports.update(filter(None, [statement]))
        return code

    def fresh_name(self, stem: str) -> str:
        """Choose an unused name for a new variable."""
        source, claims = self._source, self._parts[0]._claims
        scope = source.snapshot.path, position(source.function(self._at) or source.module)
        name = first_free(
            stem, lambda n: (scope, n) in claims or source.scopes.is_used(n, self._at)
        )
        claims.add((scope, name))
        return name

    def replace(self, node: ast.AST, code: str) -> Self:
        source = self._source
        if not source.is_located(node):
            raise UnsureError
        return self._overwrite(node, Edit(source.start(node), source.end(node), code))

    def around(self, node: ast.AST, before: str, after: str) -> Self:
        """Wrap a node, which other edits may change inside."""
        if not self._source.is_located(node):
            raise UnsureError
        start, end = self._source.start(node), self._source.end(node)
        return self.edit(Edit(start, start, before), Edit(end, end, after))

    def redirect(self, node: ast.expr, module: str, member: str) -> Self:
        """Make `node` name something else, through the same spelling of its module if it can."""
        if isinstance(node, ast.Attribute) and origin(self._source, node.value) == module:
            end = self._source.end(node)
            return self.edit(Edit(end - len(node.attr), end, member))
        is_sibling = isinstance(node, ast.Name) and origin(self._source, node).startswith(module)
        return self.replace(node, self.name(module, member, prefer_from=is_sibling))

    def set_keyword(self, call: ast.Call, name: str, code: str) -> Self:
        if old := keyword(call, name):
            return self.replace(old.value, code)
        return self.edit(*Items(self._source, call).append([f"{name}={code}"]))

    def insert(self, node: Bracketed, index: int, *codes: str) -> Self:
        return self.edit(*Items(self._source, node).insert(index, codes))

    def remove(self, call: ast.Call, argument: ast.expr | ast.keyword) -> Self:
        parent = self._source.parent(argument)
        item = parent if isinstance(parent, ast.keyword) else argument
        return self._overwrite(call, Items(self._source, call).remove(item))

    def delete(self, statement: ast.stmt) -> Self:
        """Take out a statement that is not the only one of its block. Its comments stay."""
        source = self._source
        start = source.start(statement) - len(source.indent(statement))
        end = line_end(source.text, source.end(statement)) + 1
        return self._overwrite(statement, Edit(start, end, ""))

    def above(self, statement: ast.stmt, *lines: str) -> Self:
        source = self._source
        # After the indentation, which is where a suggestion starts.
        indent = source.indent(statement)
        at = line_start(source.text, source.start(statement)) + len(indent)
        return self.edit(Edit(at, at, "".join(f"{line}\n{indent}" for line in lines)))

    def below(self, statement: ast.stmt, *lines: str) -> Self:
        source = self._source
        indent, at = source.indent(statement), line_end(source.text, source.end(statement))
        return self.edit(Edit(at, at, "".join(f"\n{indent}{line}" for line in lines)))

    def edit(self, *edits: Edit) -> Self:
        self._edits += edits
        return self

    def fix(self, title: str, safety: Safety) -> Fix:
        """The edits of all its parts. The catalog knows which file is the finding's own."""
        by_file = defaultdict[Snapshot, list[Rewrite]](list)
        for part in self._parts:
            by_file[part._source.snapshot].append(part)
        changes = (FileEdits(file, Rewrite._joined(parts)) for file, parts in by_file.items())
        made = tuple(change for change in changes if change.edits)
        return Fix(title, (), safety, made, frozenset(self._parts[0]._claims))

    @staticmethod
    def _joined(parts: list["Rewrite"]) -> tuple[Edit, ...]:
        source = parts[0]._source
        needs = [(statement, part._at) for part in parts for statement in part._imports]
        needs.sort(key=lambda need: (need[0].startswith("from"), need[0]))
        imports = list(dict.fromkeys(import_edit(source, at, statement) for statement, at in needs))
        imports = together(imports)
        own: list[Edit] = []
        for part in parts:
            part._rescue_comments()
            own += [edit for edit in part._edits if edit not in own]
        edits = minimal(source.text, [*imports, *own])
        if any(edit.end > following.start for edit, following in pairwise(edits)):
            raise UnsureError
        return edits

    def _overwrite(self, node: ast.AST, edit: Edit) -> Self:
        statement, old = self._source.statement(node), self._source.text[edit.start : edit.end]
        self._overwritten += [(statement, comment[0]) for comment in comments(old)]
        return self.edit(edit)

    def _rescue_comments(self) -> None:
        """Comments that the edits would lose move above their statement."""
        kept = Counter(comment[0] for edit in self._edits for comment in comments(edit.text))
        for statement, comment in self._overwritten:
            kept[comment] -= 1
            if kept[comment] < 0:
                self.above(statement, comment)
