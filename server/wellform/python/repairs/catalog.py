"""Collect the rules in `rules/`, and run those that match a finding."""

import ast
import importlib
import pkgutil
import re
from contextlib import suppress
from dataclasses import replace

from wellform.core.findings import Finding
from wellform.core.fixes import FileEdits, Fix, Safety
from wellform.core.text import Snapshot
from wellform.python.files.conventions import is_test_file
from wellform.python.repairs import rules
from wellform.python.repairs.rule import RepairRule
from wellform.python.repairs.trace import Trace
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
    key=lambda rule: (rule.codes, rule.propose.__module__, rule.propose.__code__.co_firstlineno),
)
_F_STRING = re.compile(r"""(?<![\w"'%\\.-])f["']""")


def propose(project: Project, snapshot: Snapshot, finding: Finding) -> list[Fix]:
    """The rules' fixes for a finding in a text that compiles, best first."""
    fixes: list[Fix] = []
    for rule in (each for each in RULES if finding.code in each.codes):
        trace = Trace(ProjectFile.of(project, snapshot), finding)
        with suppress(UnsureError, RecursionError):
            for fix in rule.fixes(trace):
                fixes.append(_graded(trace, _seen_from(trace.source, fix)))
    return sorted(dict.fromkeys(fixes), key=lambda fix: fix.safety == Safety.MANUAL)


def _seen_from(source: ProjectFile, fix: Fix) -> Fix:
    """Tell the edits to the finding's own file from the others, whose files the title names."""
    own = next((each.edits for each in fix.elsewhere if each.before == source.snapshot), ())
    others = tuple(each for each in fix.elsewhere if each.before != source.snapshot)
    names = " and ".join(sorted(each.path.name for each in others))
    where = f"{', also' if own else ','} in {names}" if others else ""
    return replace(fix, title=fix.title + where, edits=own, elsewhere=others)


def _graded(trace: Trace, fix: Fix) -> Fix:
    is_manual = _needs_a_person(trace.source, trace.flagged(ast.AST).node, fix)
    return replace(fix, safety=Safety.MANUAL) if is_manual else fix


def _needs_a_person(module: ProjectFile, node: ast.AST, fix: Fix) -> bool:
    """Python 3.6 added f-strings, and tests do insecure things on purpose."""
    changes = [FileEdits(module.snapshot, fix.edits), *fix.elsewhere]
    is_too_old = module.manifest.supports_python_before(3, 6) and any(map(_adds_f_string, changes))
    return is_too_old or (fix.safety == Safety.UNSAFE and _in_test(module, node))


def _adds_f_string(change: FileEdits) -> bool:
    return bool(_F_STRING.search(change.after.text)) and not _F_STRING.search(change.before.text)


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
