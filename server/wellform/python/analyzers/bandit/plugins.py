"""Bandit's checks, set up for one project's options."""

import ast
import json
import threading
from collections.abc import Callable
from functools import lru_cache, update_wrapper
from typing import Any

from bandit.core import config, test_set

_building = threading.Lock()


@lru_cache(maxsize=16)
def plugins(options_json: str) -> Any:
    """A test set whose issues each have their `node`, and the `chosen_line` of the check if any."""
    options = json.loads(options_json)
    settings = config.BanditConfig()
    settings.config.update(options)
    profile = {"include": options.get("tests", []), "exclude": options.get("skips", [])}
    # Bandit stores each check's settings on the function itself, so copy them while they are ours.
    with _building:
        checks = test_set.BanditTestSet(settings, profile)
        checks.tests = {kind: list(map(_own_copy, group)) for kind, group in checks.tests.items()}
    return checks


def _own_copy(check: Callable[..., Any]) -> Callable[..., Any]:
    def run(context: Any, *settings: Any) -> Any:
        node = context.node
        try:
            issue = check(context, *settings)
        except Exception:
            if not isinstance(node, ast.Call):
                raise
            # Several checks raise on arguments of a shape that they did not expect.
            context._context["node"] = context._context["call"] = _with_opaque_arguments(node)
            issue = check(context, *settings)
        if issue is not None:
            issue.node, issue.chosen_line = node, issue.lineno
        return issue

    return update_wrapper(run, check)


def _with_opaque_arguments(call: ast.Call) -> ast.Call:
    """The call with at least one positional argument, and nothing known of any but constants."""

    def opaque(value: ast.expr) -> ast.expr:
        unknown = ast.copy_location(ast.Subscript(ast.Name("_"), ast.Name("_")), value)
        return value if isinstance(value, ast.Constant) else unknown

    keywords = [ast.keyword(each.arg, opaque(each.value)) for each in call.keywords]
    return ast.copy_location(
        ast.Call(call.func, list(map(opaque, call.args or [call])), keywords), call
    )
