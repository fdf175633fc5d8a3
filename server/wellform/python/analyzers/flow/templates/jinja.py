"""Jinja's own parser, and its syntax tree as ours. Import this module only when it is needed."""

import ast
from collections.abc import Callable, Iterable, Iterator

from jinja2 import Environment, TemplateSyntaxError
from jinja2 import nodes as j
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from wellform.python.analyzers.flow.templates import nodes
from wellform.python.analyzers.flow.templates.nodes import Node, TemplateError, placed
from wellform.python.semantics.index.units import Location

_ENVIRONMENT = Environment(extensions=["jinja2.ext.i18n", "jinja2.ext.do"])
_BLOCKS = ("for", "if", "block", "macro", "call", "filter", "set", "with", "autoescape", "trans")
_TAGS = {"else", "elif", "extends", "include", "import", "from", "print", "do", "pluralize"}
_TAGS.update(_BLOCKS, (f"end{each}" for each in _BLOCKS))
_COMPARISONS = {"eq": ast.Eq, "ne": ast.NotEq, "in": ast.In, "notin": ast.NotIn}
_OPERATORS = {"+": ast.Add, "%": ast.Mod}


def parse(source: str, locate: Callable[[int, int], Location]) -> list[Node]:
    """Jinja's nodes know only their line. So each token's line is made the number of its tag."""
    sites = [locate(0, 0)]
    try:
        parser = Parser(_ENVIRONMENT, "")
        tokens = _ENVIRONMENT.lexer.wrap(_tokens(source, locate, sites))
        parser.stream = TokenStream(tokens, None, None)
        return _Converter(sites).block(parser.parse().body)
    except TemplateSyntaxError as error:
        raise TemplateError(error.message) from None


def _tokens(
    source: str, locate: Callable[[int, int], Location], sites: list[Location]
) -> Iterator[tuple[int, str, str]]:
    """The tags of other extensions are left out, so that what they enclose is still read."""
    tag, start, done = list[tuple[int, str, str]](), 0, 0
    for _, kind, text in _ENVIRONMENT.lex(source):
        at = max(source.find(text, done), done)
        done = at + len(text)
        if kind in ("variable_begin", "block_begin"):
            start = at
        elif not tag:
            yield len(sites) - 1, kind, text
            continue
        if kind != "whitespace":
            tag.append((len(sites), kind, text))
        if kind in ("variable_end", "block_end"):
            sites.append(locate(start, at + len(text.rstrip())))
            yield from tag if kind == "variable_end" or tag[1][2] in _TAGS else ()
            tag = []
    if tag:
        raise TemplateError("a tag is not closed")


class _Converter:
    def __init__(self, sites: list[Location]) -> None:
        self._sites = sites

    def block(self, body: Iterable[j.Node]) -> list[Node]:
        return [each for node in body for each in self._statement(node)]

    def _statement(self, node: j.Node) -> Iterator[Node]:
        value, block = self._expression, self.block
        match node:
            case j.Output():
                for each in node.nodes:
                    is_data = isinstance(each, j.TemplateData)
                    yield nodes.Data(vars(each)["data"]) if is_data else nodes.Output(value(each))
            case j.If():
                orelse = block(node.else_)
                for branch in reversed([node, *node.elif_]):
                    orelse = [nodes.If(value(branch.test), block(branch.body), orelse)]
                yield from orelse
            case j.For():
                body = block(node.body)
                body = [nodes.If(value(node.test), body)] if node.test else body
                yield nodes.loop(value(node.target), value(node.iter), body, block(node.else_))
            case j.Assign():
                yield nodes.Assign(value(node.target), value(node.node))
            case j.AssignBlock():
                yield nodes.Capture(self._through(node.filter, node.body))
                yield nodes.Assign(value(node.target), nodes.unknown(self._site(node)))
            case j.FilterBlock():
                yield from self._through(node.filter, node.body)
            case j.With():
                bindings = map(nodes.Assign, map(value, node.targets), map(value, node.values))
                yield nodes.Scope([*bindings], block(node.body))
            case j.Scope():
                yield from block(node.body)
            case j.ScopedEvalContextModifier(options=[j.Keyword(value=setting)]):
                is_off = isinstance(setting, j.Const) and not setting.value
                yield nodes.Autoescape(not is_off, block(node.body))
            case j.Block():
                yield nodes.Block(node.name, block(node.body))
            case j.Extends():
                yield nodes.Extends(value(node.template))
            case j.Include():
                yield nodes.Scope([], [nodes.Include(value(node.template))], not node.with_context)
            case j.Macro():
                missing = [nodes.unknown(self._site(node))] * (len(node.args) - len(node.defaults))
                defaults = [*missing, *map(value, node.defaults)]
                parameters = zip((each.name for each in node.args), defaults, strict=True)
                yield nodes.Macro(node.name, [*parameters], block(node.body))
            case j.CallBlock():
                given = nodes.unknown(self._site(node))
                parameters_of_caller = [nodes.Assign(value(each), given) for each in node.args]
                caller = nodes.Scope(parameters_of_caller, block(node.body))
                yield nodes.Output(value(node.call), [caller])
            case j.Import():
                yield nodes.Import(value(node.template), [("", node.target)])
            case j.FromImport():
                names = [(each, each) if isinstance(each, str) else each for each in node.names]
                yield nodes.Import(value(node.template), names)

    def _through(self, filters: j.Node | None, body: list[j.Node]) -> list[Node]:
        if not isinstance(filters, j.Filter):
            return self.block(body)
        return nodes.with_filter(filters.name, self._through(filters.node, body))

    def _site(self, node: j.Node) -> Location:
        return self._sites[node.lineno or 0]

    def _expression(self, node: j.Node | None) -> ast.expr:
        node = node or j.Const(None)
        return placed(self._converted(node), self._site(node))

    def _converted(self, node: j.Node) -> ast.expr:
        value = self._expression
        match node:
            case j.Name():
                return ast.Name(node.name, ast.Load())
            case j.Const():
                return ast.Constant(node.value)
            case j.Getattr():
                return ast.Attribute(value(node.node), node.attr)
            case j.NSRef():
                return ast.Attribute(nodes.variable(node.name, self._site(node)), node.attr)
            case j.Getitem(arg=j.Slice() as part):
                bounds = map(value, (part.start, part.stop, part.step))
                return ast.Subscript(value(node.node), ast.Slice(*bounds))
            case j.Getitem():
                return ast.Subscript(value(node.node), value(node.arg))
            case j.Call() | j.Filter():
                given = list(map(value, [node.node, *node.args]))
                named = [ast.keyword(str(each.key), value(each.value)) for each in node.kwargs]
                named += [ast.keyword(None, value(node.dyn_kwargs))] if node.dyn_kwargs else []
                if isinstance(node, j.Filter):
                    return nodes.filtered(node.name, given, self._site(node), named)
                return ast.Call(given[0], given[1:], named)
            case j.List() | j.Tuple():
                return ast.Tuple(list(map(value, node.items)))
            case j.Dict():
                pairs = node.items
                return ast.Dict([value(p.key) for p in pairs], [value(p.value) for p in pairs])
            case j.CondExpr():
                return ast.IfExp(value(node.test), value(node.expr1), value(node.expr2))
            case j.And() | j.Or():
                operator = ast.And() if isinstance(node, j.And) else ast.Or()
                return ast.BoolOp(operator, [value(node.left), value(node.right)])
            case j.Not():
                return ast.UnaryOp(ast.Not(), value(node.node))
            case j.Compare(ops=[j.Operand(op=name, expr=right)]) if name in _COMPARISONS:
                return ast.Compare(value(node.expr), [_COMPARISONS[name]()], [value(right)])
            case j.BinExpr() if node.operator in _OPERATORS:
                return ast.BinOp(value(node.left), _OPERATORS[node.operator](), value(node.right))
            case j.Concat():
                return ast.JoinedStr([ast.FormattedValue(value(each), -1) for each in node.nodes])
            case j.MarkSafeIfAutoescape():  # the text of a `trans` block
                return value(node.expr)
        return nodes.unknown(self._site(node))
