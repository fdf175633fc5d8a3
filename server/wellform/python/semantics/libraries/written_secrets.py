"""Which of a file's strings are secrets, by the names that they have and how they are used."""

import ast
import re

from wellform.python import secrets
from wellform.python.semantics.calls import defaults, last_name, passed_to, string
from wellform.python.semantics.labels import keys_by_value, labels
from wellform.python.semantics.reaching import assigned, holder
from wellform.python.semantics.scopes import position
from wellform.python.semantics.source import Source

_FEWEST_SIGNS = 4


def is_only_a_label(source: Source, label: str, node: ast.Constant) -> bool:
    """Whether a value with a name like a secret's is plainly something else."""
    name, value = label.lower().strip("_"), node.value
    if not isinstance(value, str):
        return value is None or isinstance(value, bool) or secrets.is_property_of_a_secret(label)
    if secrets.is_secret_by_value(value):
        return False
    if not value:  # a login with no password is a weakness of its own
        return not (passed_to(source, node) and _is_in_use(source, node, name))
    if secrets.is_property_of_a_secret(label):
        return True
    is_about_one = secrets.is_about_a_secret(label) and not secrets.looks_random(value)
    is_mask = not re.search(r"\w", value) and len(set(value)) < _FEWEST_SIGNS
    is_wording = secrets.is_no_secret(value) and re.search(r"\w", value)
    return bool(is_about_one or is_mask or is_wording or _is_a_name(source, node, label))


def secrets_in(source: Source) -> dict[ast.expr, tuple[str, str]]:
    """For each, a name in capitals and its value."""
    found: dict[ast.expr, tuple[str, str]] = {}
    for node in sorted(source.strings, key=position):
        if label := next((x for x in labels(source, node) if _is_secret(source, node, x)), None):
            # The shell sets PWD to the working folder.
            stem = re.sub(r"^(?:PWD|PASS)$", "PASSWORD", label.upper().strip("_"))
            found[node] = stem, source.strings[node]
    return found


def suspected_values(source: Source, flagged: ast.AST) -> list[ast.Constant]:
    """The constants that a finding may be about. Bandit flags their call, function or key."""
    values: list[ast.AST | None] = [flagged]
    match flagged, source.parent(flagged):
        case ast.Call(keywords=keywords), _:
            values = [each.value for each in keywords]
        case ast.FunctionDef(args=signature), _:
            values = [default for _, default in defaults(signature)]
        case _, ast.Dict() as table:
            values = [source.once(_entries, table).get(flagged, flagged)]
        case _, ast.Subscript() as target:
            values = [assigned(source, target)]
    return [each for each in values if isinstance(each, ast.Constant)]


def _entries(_: Source, table: ast.Dict) -> dict[ast.AST | None, ast.AST]:
    return dict(zip(table.keys, table.values, strict=True))


def _is_guard(source: Source, value: ast.Constant, test: ast.Compare) -> bool:
    """Whether a comparison looks out for a default or a weak value, instead of letting one in."""
    if len(test.ops) > 1 or not isinstance(test.ops[0], ast.Eq | ast.NotEq):
        return True
    branch, is_equal = source.parent(test), isinstance(test.ops[0], ast.Eq)
    reaction = ast.unparse(branch.body[0]) if is_equal and isinstance(branch, ast.If) else ""
    return (
        last_name(test.left).isupper()
        or source.strings[value] in source.once(_fallbacks)
        or bool(re.match(r"raise|[\w.]*(?:warn|error|exit|critical)", reaction))
        or bool(re.search("(?i)change|default|insecure|example|replace", source.strings[value]))
    )


def _fallbacks(source: Source) -> set[str | None]:
    """The strings that stand in for a missing setting, as in `get("KEY", "this")`."""
    return {string(call.args[1]) for call in source.every(ast.Call) if len(call.args) == 2}


def _is_secret(source: Source, node: ast.Constant, label: str) -> bool:
    name, value = label.lower().strip("_"), source.strings[node]
    naming = secrets.naming(label)
    if not (naming and label.isidentifier() and label.isascii()):
        return False
    outer = source.parent(node)
    if secrets.is_no_secret(value) or (
        type(outer) is ast.Compare and _is_guard(source, node, outer)
    ):
        return False
    is_wording = secrets.is_wording(value) and not _is_in_use(source, node, name)
    if is_wording or secrets.is_about_a_secret(label):
        return False
    if _is_a_name(source, node, label) or _is_fallback(source, node, label):
        return False
    if secrets.looks_random(value):
        return True
    # A plain word in a table may be anything that the table holds for each of its keys.
    is_setting = not isinstance(outer, ast.Dict) or label.isupper() or source.once(_is_login, outer)
    return is_setting and naming > secrets.Naming.VAGUE


def _is_in_use(source: Source, node: ast.Constant, name: str) -> bool:
    """Whether it is a secret however it reads: a web application's key, or part of a login."""
    if call := passed_to(source, node):
        return name == "secret_key" or any(each.arg in ("host", "user") for each in call.keywords)
    return name == "secret_key" and isinstance(source.parent(node), ast.Assign)


def _is_fallback(source: Source, node: ast.Constant, label: str) -> bool:
    """Whether it is set because the usual source has none, so that a variable would be missing."""
    statement = source.statement(node)
    if not isinstance(statement, ast.Assign):
        return False
    match source.parent(statement):
        case ast.If(test):
            return bool(re.search(rf"environ|getenv|\b{label}\b", ast.unparse(test)))
        case outer:
            return isinstance(outer, ast.ExceptHandler)


def _is_login(source: Source, table: ast.Dict) -> bool:
    keys = keys_by_value(source, table).values()
    return len(keys) == 1 or any(map(secrets.goes_with_a_secret, keys))


def _is_a_name(source: Source, node: ast.Constant, label: str) -> bool:
    """Whether the string is what a secret is called: an enum's member, a key or a caption."""
    statement, value = source.statement(node), source.strings[node]
    owner = source.parent(statement)
    bases = owner.bases if isinstance(owner, ast.ClassDef) else []
    if any(re.search("Enum|Choices", ast.unparse(base)) for base in bases):
        return True
    name = holder(source, node)
    if name and any(_is_key(source, read) for read in source.scopes.variable(name.id, name).reads):
        return True
    repeats_label = re.sub(r"[\W_]", "", value.lower()) == label.lower().replace("_", "")
    is_constant = source.parent(node) is statement and (
        label.isupper() or isinstance(owner, ast.ClassDef)
    )
    is_caption = isinstance(source.parent(node), ast.Dict) and value[0].isupper()
    return repeats_label and (is_constant or is_caption)


def _is_key(source: Source, read: ast.Name) -> bool:
    match source.parent(read):
        case ast.Subscript(_, key) | ast.Call(ast.Attribute(attr="get" | "getenv"), [key, *_]):
            return key is read
    return False
