"""Python's built-in functions, and the parts of the standard library that call other functions."""

import ast
import re
from dataclasses import replace

from wellform.python.analyzers.flow import weaknesses
from wellform.python.analyzers.flow.call import ARGUMENTS, Call
from wellform.python.analyzers.flow.domain import containers, guards, kinds
from wellform.python.analyzers.flow.domain.folding import fold
from wellform.python.analyzers.flow.domain.strings import Piece, converted
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    UNKNOWN,
    Value,
    constant,
    join_all,
    mixed,
    portion,
)
from wellform.python.analyzers.flow.table import (
    Effect,
    Rule,
    exits,
    harmless,
    passes,
    sink,
    source,
    unrelated,
    validator,
)
from wellform.python.semantics.index.symbols import ClassSymbol, FunctionSymbol

_WORDS = re.compile(r"[\w +*-]*")
_NUMBERS = frozenset({"builtins.int", "builtins.float", "builtins.bool"})


def _first(call: Call) -> Value:
    return call.get(0) or call.spread or UNKNOWN


def _text(call: Call) -> Value:
    return call.host.string([Piece(_first(call))], call.node) if call.given else constant("")


def _number(call: Call) -> Value:
    return fold(int if call.origin.endswith("int") else float, *call.args[:2]) or HARMLESS


def _length(call: Call) -> Value:
    known = containers.exact(value := _first(call))
    if known is None:
        return fold(len, value) or guards.outcome(value.if_true, value.if_false)
    return constant(len(known))._replace(is_setting=value.is_setting)


def _copy(call: Call) -> Value:
    return containers.extended(containers.sequence([], None, call.fresh()), call.get(0) or _EMPTY)


def _reordered(call: Call) -> Value:
    return containers.shuffled(_copy(call))


def _filtered(call: Call) -> Value:
    return containers.sequence([], containers.element(call.get(1) or UNKNOWN), call.fresh())


def _dict(call: Call) -> Value:
    return containers.mapping(call.entries(), call.fresh())


def _zipped(call: Call) -> Value:
    row = containers.sequence(
        [
            portion(containers.element(v), at) if not v.parts else containers.element(v)
            for at, v in enumerate(call.args)
        ],
        call.spread,
    )
    return containers.sequence([], row, call.fresh())


def _enumerated(call: Call) -> Value:
    row = containers.sequence([HARMLESS, containers.element(_first(call))])
    return containers.sequence([], row, call.fresh())


def _mapped(call: Call) -> Value:
    elements = list(map(containers.element, call.args[1:]))
    result = call.host.invoke(_first(call), Call(call.host, call.node, None, elements))
    return containers.sequence([], result, call.fresh())


def _one_of(call: Call) -> Value:
    """`min`, `max`, `next` or `random.choice`."""
    is_single = len(call.args) == 1 or call.origin.endswith("next")
    first = [containers.element(_first(call))] if is_single else call.args[:1]
    return join_all([*first, *call.args[1:], call.get("default"), HARMLESS])


def _quantifier(call: Call) -> Value:
    """If `all` is true every test has passed, and if `any` is false every test has failed."""
    is_all, tests = call.origin.endswith("all"), _first(call)
    shown = [each.if_true if is_all else each.if_false for each in containers.exact(tests) or ()]
    if not shown:
        each = containers.element(tests)
        shown = [guards.of_every_element(each.if_true if is_all else each.if_false)]
    checks = tuple(check for checks in shown for check in checks)
    return guards.outcome(checks) if is_all else guards.outcome((), checks)


def _is_instance(call: Call) -> Value:
    classes = call.get(1) or UNKNOWN
    names = set((containers.element(classes) if classes.parts else classes).origins)
    if names and names <= _NUMBERS:
        return guards.outcome(guards.pinned(_first(call)))
    if names and names <= {*_NUMBERS, "builtins.str"}:
        return guards.outcome(guards.cleared(_first(call), kinds.NOSQL))
    return guards.outcome(
        (), guards.cleared(_first(call), kinds.NOSQL * ("builtins.dict" in names))
    )


def _get_attribute(call: Call) -> Value:
    names, owner = (call.get(1) or UNKNOWN).strings, _first(call)
    found = [call.host.attribute(owner, name, call.node) for name in names]
    return join_all([*(found or [portion(owner, call.host.site(call.node))]), call.get(2), UNKNOWN])


def _calls(position: int) -> Effect:
    """The argument at `position` is called with those after it."""

    def effect(call: Call) -> Value:
        inner = replace(call, receiver=None, args=call.args[position + 1 :])
        return call.host.invoke(call.get(position) or UNKNOWN, inner)

    return effect


def _starts(call: Call) -> None:
    args, keywords = call.get("args") or _EMPTY, call.get("kwargs")
    known = containers.exact(args)
    rest = [
        *[containers.element(args)] * (known is None),
        keywords and containers.any_part(keywords),
    ]
    inner = Call(call.host, call.node, None, known or (), {}, join_all(rest) if any(rest) else None)
    call.host.invoke(call.get("target") or UNKNOWN, replace(inner, is_used=False))


def _partial(call: Call) -> Value:
    """The function is run now, for the sinks of these arguments. Later ones are a guess."""
    if any(isinstance(each, FunctionSymbol | ClassSymbol) for each in _first(call).origins):
        _calls(0)(replace(call, spread=call.spread or UNKNOWN))
    return _first(call) if len(call.args) == 1 else mixed(call.args[1:])


def _runs(call: Call) -> None:
    """Constant code is not read, so it is harmless only if it can call nothing."""
    code = mixed(given := call.every(0, "source"))
    texts = [text for each in given for text in each.constants or ["("]]
    is_computed = not isinstance(next(iter(getattr(call.node, "args", ())), None), ast.Constant)
    is_word = is_computed and all(type(each) is str and _WORDS.fullmatch(each) for each in texts)
    weakness = weaknesses.EVAL if call.origin.endswith("eval") else weaknesses.EXEC
    call.host.reach(weakness, code if is_word else mixed([code, UNKNOWN]), call.node)


_EMPTY = containers.sequence([])
_CONVERSIONS = "builtins.{int,float}() uuid.UUID() decimal.Decimal() ipaddress.*"

TABLE = [
    source("builtins.input() sys.stdin.{read,readline}()", kinds.TYPED),
    source(
        "builtins.{Exception,BaseException,OSError,IOError}.<caught>", kinds.EXCEPTION | kinds.SURE
    ),
    source(
        "traceback.{format_exc,format_exception,format_tb,format_stack}() sys.exc_info()",
        kinds.EXCEPTION | kinds.SURE,
    ),
    Rule("builtins.{eval,exec,compile}()", _runs),
    sink("builtins.__import__() importlib.import_module()", weaknesses.IMPORT, 0, "name"),
    sink("runpy.{run_path,run_module}()", weaknesses.IMPORT),
    exits("builtins.{exit,quit}() sys.exit() os.{_exit,abort}()"),
    harmless(
        """builtins.{abs,bool,callable,complex,divmod,hasattr,hash,hex,id,issubclass,oct,ord,pow,
        range,round,sum}() math.* time.{time,monotonic}() uuid.{uuid1,uuid3,uuid4,uuid5}()
        random.{random,randint,randrange}() secrets.{token_hex,token_urlsafe,randbelow}()"""
    ),
    validator(_CONVERSIONS, kinds.DANGERS),
    validator("builtins.{int,float}() uuid.UUID()", kinds.INERT),
    harmless(_CONVERSIONS),
    Rule("builtins.{int,float}()", _number),
    unrelated("builtins.{type,print,setattr,delattr,dir,super}() datetime.* dateutil.*"),
    Rule("builtins.{str,format}()", _text),
    Rule("builtins.{repr,ascii}()", lambda call: converted(Piece(_first(call)), "r").value),
    Rule("builtins.len()", _length),
    Rule("builtins.{list,tuple,iter}() collections.deque() queue.* asyncio.Queue()", _copy),
    Rule("builtins.{set,frozenset,sorted,reversed}()", _reordered),
    Rule("builtins.filter()", _filtered),
    Rule("builtins.dict() collections.OrderedDict()", _dict),
    Rule(
        "collections.defaultdict()", lambda c: containers.mapping([(HARMLESS, _EMPTY)], c.fresh())
    ),
    Rule("types.SimpleNamespace()", lambda call: call.as_attributes_of(call.fresh())),
    Rule("builtins.zip()", _zipped),
    Rule("builtins.enumerate()", _enumerated),
    Rule("builtins.map()", _mapped),
    Rule("builtins.{min,max,next}() random.choice() secrets.choice()", _one_of),
    Rule("builtins.{all,any}()", _quantifier),
    Rule("builtins.isinstance()", _is_instance),
    Rule("builtins.getattr()", _get_attribute),
    Rule(
        """copy.{copy,deepcopy}() contextlib.closing()
        asyncio.{run,create_task,ensure_future,wait_for}()""",
        _first,
    ),
    Rule("typing.cast()", lambda call: call.get(1) or UNKNOWN),
    Rule("asyncio.gather()", lambda call: containers.sequence(call.args, call.spread)),
    Rule("contextlib.suppress()", lambda _: None),
    passes(
        """builtins.{bytes,bytearray,memoryview,vars,chr}() itertools.* textwrap.* dataclasses.*
        builtins.{Exception,ValueError,RuntimeError,TypeError,KeyError,OSError}() pprint.pformat()
        gettext.{gettext,ngettext}()""",
        ARGUMENTS,
    ),
    Rule("asyncio.to_thread() *.{submit,run_in_threadpool,run_sync,add_task}()", _calls(0)),
    Rule("*.run_in_executor()", _calls(1)),
    Rule("threading.Thread() multiprocessing.Process()", _starts),
    Rule("functools.partial()", _partial),
]
