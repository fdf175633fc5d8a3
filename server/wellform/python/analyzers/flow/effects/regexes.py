"""What a regular expression shows about the text that it matches or cleans."""

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, guards
from wellform.python.analyzers.flow.domain.values import NO_EVIDENCE, UNKNOWN, Value, mixed, portion
from wellform.python.analyzers.flow.effects.plain import sanitized
from wellform.python.library_models import kinds

_PATTERN = ".pattern"
_PLAIN_FLAGS = frozenset(f"re.{n}" for n in ("A", "ASCII", "I", "IGNORECASE", "U", "UNICODE"))


def compiled(call: Call) -> Value:
    pattern = call.argument(0, "pattern")._replace(taints=())
    known = UNKNOWN if _is_by_line(call.get(1, "flags")) else pattern
    return containers.with_attribute(call.fresh("re.compile()"), _PATTERN, known)


def match(call: Call) -> Value:
    pattern, (subject, *_) = _pattern_and_rest(call)
    found, is_search = portion(subject, call.site), call.name == "search"
    if pattern is None or (call.name != "fullmatch" and _is_by_line(call.get(2, "flags"))):
        return found._replace(if_true=guards.vetted(subject))
    passed = failed = NO_EVIDENCE
    if not is_search or pattern.startswith(("^", r"\A")):
        passed = guards.matching(pattern, is_whole=call.name == "fullmatch")
    if is_search:
        failed = guards.stripped_of(pattern)
    found = sanitized([found], guards.matching(pattern, is_whole=True).harmless_for)
    if_true, if_false = guards.shown(subject, passed), guards.shown(subject, failed)
    return found._replace(if_true=if_true, if_false=if_false, doubt=kinds.EVERY)


def substitute(call: Call) -> Value:
    pattern, (new, subject, *_) = _pattern_and_rest(call)
    has_count = call.get("count", 2 if _is_method(call) else 3)
    if not pattern or not new.strings or has_count or "\\" in (added := "".join(new.strings)):
        return mixed([subject, new])
    harmless_for, is_plain, _ = guards.stripped_of(pattern, added)
    return mixed([sanitized([subject], harmless_for, is_plain=is_plain), new])


def _is_method(call: Call) -> bool:
    return call.origin.startswith("re.compile()")


def _is_by_line(flags: Value | None) -> bool:
    """Whether `$` may match at the end of any line."""
    return bool(flags and not _PLAIN_FLAGS.issuperset(flags.origins))


def _pattern_and_rest(call: Call) -> tuple[str | None, list[Value]]:
    """The pattern if it is known, and at least two of the arguments after it."""
    if _is_method(call):
        pattern, rest = containers.attribute(call.owner, _PATTERN) or UNKNOWN, call.args
    else:
        pattern, rest = call.argument(0), call.args[1:]
    known = pattern.strings[0] if len(pattern.strings) == 1 else None
    return known, [*rest, *call.every("string"), UNKNOWN, UNKNOWN]
