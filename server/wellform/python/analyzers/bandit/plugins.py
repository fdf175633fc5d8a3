"""Bandit's checks, set up for one project's options, and run on one node at a time."""

import ast
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from bandit.core import config, test_set
from bandit.core.context import Context

from wellform.python.analyzers.bandit.interest import Interest

_building = threading.Lock()


class Check(NamedTuple):
    run: Callable[..., Any]
    code: str
    settings: tuple[object, ...]


class Plugins(NamedTuple):
    checks: Mapping[str, Sequence[Check]]
    """For each kind of node."""
    interest: Interest


@lru_cache(maxsize=16)
def plugins(options_json: str) -> Plugins:
    options = json.loads(options_json)
    settings = config.BanditConfig()
    settings.config.update(options)
    profile = {"include": options.get("tests", []), "exclude": options.get("skips", [])}
    # Bandit stores each check's settings on the function itself, so copy them while they are ours.
    with _building:
        chosen = test_set.BanditTestSet(settings, profile).tests
        checks = {kind: list(map(_with_settings, group)) for kind, group in chosen.items()}
    return Plugins(checks, Interest(checks))


def _with_settings(check: Any) -> Check:
    return Check(check, check._test_id, (check._config,) if hasattr(check, "_config") else ())


class Tester:
    """Stands in for Bandit's, which spends more on copying and scoring than on the checks."""

    def __init__(self, chosen: Plugins) -> None:
        self.checks, self.interest = chosen
        self.issues: list[Any] = []
        """Each has its `node`, and the `chosen_line` of the check if any."""
        self.failures: dict[str, list[Any]] = {}
        """For each error of a check, the nodes at which it was raised."""

    def run_tests(self, facts: dict[str, Any], kind: str) -> None:
        context, node = Context(facts), facts.get("node")
        for check in self.checks.get(kind, ()):
            try:
                issue = check.run(context, *check.settings)
            except Exception as error:
                issue = self._retried(check, facts, error)
            if issue is not None:
                issue.node, issue.chosen_line = node, issue.lineno
                issue.lineno = issue.lineno or facts["lineno"]
                issue.test_id = issue.test_id or check.code
                self.issues.append(issue)

    def _retried(self, check: Check, facts: dict[str, Any], error: Exception) -> Any:
        """Several checks raise on arguments of a shape that they did not expect."""
        if isinstance(node := facts.get("node"), ast.Call):
            call = _with_opaque_arguments(node)
            try:
                return check.run(Context(facts | {"node": call, "call": call}), *check.settings)
            except Exception as again:
                error = again
        self.failures.setdefault(f"{check.run.__name__}: {error!r}", []).append(node)
        return None


def _with_opaque_arguments(call: ast.Call) -> ast.Call:
    """The call with at least one positional argument, and nothing known of any but constants."""

    def opaque(value: ast.expr) -> ast.expr:
        unknown = ast.copy_location(ast.Subscript(ast.Name("_"), ast.Name("_")), value)
        return value if isinstance(value, ast.Constant) else unknown

    keywords = [ast.keyword(each.arg, opaque(each.value)) for each in call.keywords]
    return ast.copy_location(
        ast.Call(call.func, list(map(opaque, call.args or [call])), keywords), call
    )
