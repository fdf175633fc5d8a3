"""Binary operators and f-strings."""

import ast

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, strings
from wellform.python.analyzers.flow.domain.folding import OPERATORS, fold
from wellform.python.analyzers.flow.domain.strings import Piece
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    UNKNOWN,
    Shape,
    Value,
    constant,
    mixed,
)
from wellform.python.analyzers.flow.interpreter import conditions
from wellform.python.analyzers.flow.interpreter.frame import Frame

_METHODS = {ast.Div: "__truediv__", ast.Add: "__add__", ast.Mod: "__mod__"}


def binary(frame: Frame, node: ast.BinOp) -> Value:
    """Not recursive to the left: a sum may have thousands of terms."""
    chain = [node]
    while isinstance(chain[-1].left, ast.BinOp):
        chain.append(chain[-1].left)
    value = frame.evaluate(chain[-1].left)
    for link in reversed(chain):
        value = apply(frame, link, value, link.left, link.right, whole=node)
    return value


def apply(
    frame: Frame,
    node: ast.BinOp | ast.AugAssign,
    left: Value,
    left_node: ast.expr,
    right_node: ast.expr,
    whole: ast.AST,
) -> Value:
    op, right = type(node.op), frame.evaluate(right_node)
    if op is ast.BitOr and left.strings and right.strings:  # each stands for a set of characters
        op = ast.Add
    is_text = bool(left.text or right.text)
    if not (is_text and op in (ast.Add, ast.Mod)) and (folded := fold(OPERATORS[op], left, right)):
        return folded
    for name in left.names if op in _METHODS else ():
        for effect in frame.library.exact_effects(f"{name}.{_METHODS[op]}()"):
            return effect(Call(frame, node, left, [right], origin=name)) or UNKNOWN
    if left.shape in (Shape.SEQUENCE, Shape.MAPPING) or (
        right.shape is Shape.SEQUENCE and op is not ast.Mod
    ):
        return _of_containers(frame, node, left, right)
    is_built = isinstance(left_node, ast.BinOp) or isinstance(node, ast.AugAssign)
    first = Piece(left, None if is_built else frame.site(left_node))
    second = Piece(right, frame.site(right_node))
    if op is ast.Add and (is_text or left.taints or right.taints):
        return frame.string([first, second], whole)
    if op is ast.Mod and (left.text or left.taints or right.taints):
        return frame.string(
            strings.percent(left, second, _elements(frame, right, right_node)),
            whole,
        )
    if op is ast.Div and (left.taints or right.taints):
        [join_paths] = frame.library.exact_effects("pathlib.Path().__truediv__()")
        return join_paths(Call(frame, node, left, [right], origin="pathlib.Path()")) or UNKNOWN
    if op is ast.Mult and (left.text or right.text):
        return mixed([left if left.text else right])
    is_arithmetic = op in (ast.Pow, ast.FloorDiv, ast.LShift, ast.RShift)
    return HARMLESS if is_arithmetic and not (left.doubt and right.doubt) else mixed([left, right])


def joined_string(frame: Frame, node: ast.JoinedStr) -> Value:
    pieces = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            match part.format_spec:
                case ast.JoinedStr([*_, ast.Constant(str(spec))]):
                    conversion = spec
                case _:
                    conversion = ""
            piece = Piece(frame.evaluate(part.value), frame.site(part.value))
            conversion += chr(part.conversion) if part.conversion > 0 else ""
            pieces.append(strings.converted(piece, conversion))
        else:
            pieces.append(Piece(frame.evaluate(part)))
    return frame.string(pieces, node) if pieces else constant("")


def _elements(frame: Frame, value: Value, node: ast.expr) -> list[Piece] | None:
    known = containers.exact(value)
    if known is None or not isinstance(node, ast.Tuple) or len(known) != len(node.elts):
        return None
    return [Piece(each, frame.site(part)) for each, part in zip(known, node.elts, strict=True)]


def _of_containers(
    frame: Frame, node: ast.BinOp | ast.AugAssign, left: Value, right: Value
) -> Value:
    identity = left.identity if isinstance(node, ast.AugAssign) else frame.new_identity(node)
    if left.shape is Shape.MAPPING:
        return containers.with_entries(left._replace(identity=identity), containers.entries(right))
    if left.shape is not Shape.SEQUENCE:
        others = HARMLESS if isinstance(node.op, ast.Mult) else containers.element(left)
        return containers.shuffled(right._replace(identity=identity), others)
    left = left._replace(identity=identity)
    if isinstance(node.op, ast.Add):
        return containers.extended(left, right)
    if isinstance(node.op, ast.BitOr | ast.BitXor):
        return containers.shuffled(left, containers.element(right))
    if isinstance(node.op, ast.Mult):
        return containers.shuffled(left)
    if_empty = conditions.subset(left, right) if isinstance(node.op, ast.Sub) else ()
    some = containers.selected(left, frame.site(node))
    return containers.shuffled(some)._replace(if_false=if_empty)
