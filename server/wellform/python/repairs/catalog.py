"""Collect the rules in `rules/`, and run the one that matches a finding."""

import ast
import importlib
import pkgutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wellform.core.findings import Finding
from wellform.core.fixes import Fix, Safety
from wellform.core.text import Snapshot
from wellform.python.files.conventions import is_test_file
from wellform.python.repairs import rules
from wellform.python.repairs.rule import Rule
from wellform.python.semantics.origins import imported
from wellform.python.semantics.project import Project
from wellform.python.semantics.source import Source, UnsureError

RULES = sorted(
    {
        value
        for module in pkgutil.iter_modules(rules.__path__, f"{rules.__name__}.")
        for value in vars(importlib.import_module(module.name)).values()
        if isinstance(value, Rule)
    },
    key=lambda rule: rule.codes,
)
_BY_CODE = {code: rule for rule in RULES for code in rule.codes}


def propose(project: Project, snapshot: Snapshot, finding: Finding) -> list[Fix]:
    """The rules' fixes for a finding in a text that compiles, best first."""
    fixes: list[Fix] = []
    if (rule := _BY_CODE.get(finding.code)) and finding.span:
        source = project.source(snapshot.text)
        if node := source.flagged(finding.span, rule.on):
            with suppress(UnsureError, RecursionError):
                for fix in rule.propose(source, node):
                    # Tests do insecure things on purpose.
                    doubt = fix.safety == Safety.UNSAFE and _in_test(source, node, snapshot.path)
                    fixes.append(replace(fix, safety=Safety.MANUAL) if doubt else fix)
    return fixes


def _in_test(source: Source, node: ast.AST, path: Path | None) -> bool:
    """Whether `node` is test code. A name is not enough: programs have a `test_connection` too."""
    packages = {imported(source, alias).partition(".")[0] for alias in source.every(ast.alias)}
    has_framework = not packages.isdisjoint({"pytest", "unittest"})
    may_be_test_file = path is None or is_test_file(path)
    for outer in (node, *source.ancestors(node)):
        match outer:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if name.startswith("test_"):
                asserts = any(isinstance(inner, ast.Assert) for inner in ast.walk(outer))
                if has_framework or may_be_test_file or asserts:
                    return True
            case ast.ClassDef(bases=bases) if any("TestCase" in ast.unparse(b) for b in bases):
                return True
    return has_framework and may_be_test_file
