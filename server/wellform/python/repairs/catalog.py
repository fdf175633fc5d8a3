"""Collect the rules in `rules/`, and run the one that matches a finding."""

import ast
import importlib
import pkgutil
from contextlib import suppress
from dataclasses import replace

from wellform.core.findings import Finding
from wellform.core.fixes import Fix, Safety
from wellform.core.text import Snapshot
from wellform.python.files.conventions import is_test_file
from wellform.python.repairs import rules
from wellform.python.repairs.rule import RepairRule
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.project import Project
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError

RULES = sorted(
    {
        value
        for module in pkgutil.iter_modules(rules.__path__, f"{rules.__name__}.")
        for value in vars(importlib.import_module(module.name)).values()
        if isinstance(value, RepairRule)
    },
    key=lambda rule: rule.codes,
)
_BY_CODE = {code: rule for rule in RULES for code in rule.codes}


def propose(project: Project, snapshot: Snapshot, finding: Finding) -> list[Fix]:
    """The rules' fixes for a finding in a text that compiles, best first."""
    fixes: list[Fix] = []
    if (rule := _BY_CODE.get(finding.code)) and finding.span:
        module = ProjectFile.of(project, snapshot)
        spans = finding.culprits if rule.takes_culprits else [finding.span]
        nodes = [node for span in spans if (node := module.flagged(span, rule.on))]
        if nodes and len(nodes) == len(spans):
            with suppress(UnsureError, RecursionError):
                for fix in rule.propose(module, nodes if rule.takes_culprits else nodes[0]):
                    is_manual = _needs_a_person(module, nodes[0], fix)
                    fixes.append(replace(fix, safety=Safety.MANUAL) if is_manual else fix)
    return fixes


def _needs_a_person(module: ProjectFile, node: ast.AST, fix: Fix) -> bool:
    """Rules write f-strings, which Python 3.6 added, and tests do insecure things on purpose."""
    is_too_old = module.manifest.supports_python_before(3, 6)
    return is_too_old or (fix.safety == Safety.UNSAFE and _in_test(module, node))


def _may_be_test_file(module: ProjectFile) -> bool:
    return module.path is None or is_test_file(module.path)


def _in_test(source: ProjectFile, node: ast.AST) -> bool:
    """Whether `node` is test code. A name is not enough: programs have a `test_connection` too."""
    has_framework = not source.once(imported_modules).isdisjoint({"pytest", "unittest"})
    may_be_test_file = source.once(_may_be_test_file)
    for outer in (node, *source.ancestors(node)):
        match outer:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if name.startswith("test_"):
                asserts = (isinstance(inner, ast.Assert) for inner in ast.walk(outer))
                if has_framework or may_be_test_file or any(asserts):
                    return True
            case ast.ClassDef(bases=bases) if any("TestCase" in ast.unparse(b) for b in bases):
                return True
    return has_framework and may_be_test_file
