"""Keep a worker's memory level, without the collector walking trees that are still in use."""

import ast
import gc

_EVERY_OPERATOR = """
a = b + c - d * e @ f / g // h % i ** j << k >> l | m ^ n & o, ~a, +a, -a, not a and b or c
del a[b == c != d < e <= f > g >= h is i is not j in k not in l]
"""
_SHARED_NODES = {node for node in ast.walk(ast.parse(_EVERY_OPERATOR)) if not node._fields}
"""The parser has one object for each operator, which all trees share."""


def collect_rarely() -> None:
    gc.freeze()
    gc.set_threshold(200_000)


def collect_last_job() -> None:
    # Bandit writes each node's parent on it, so a shared node keeps a whole old tree alive.
    for node in _SHARED_NODES:
        vars(node).clear()
    gc.collect(0)
