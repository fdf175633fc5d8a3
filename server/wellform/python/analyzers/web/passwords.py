"""Passwords that go from a request into an account's record as they were typed."""

import ast
import re
from collections.abc import Iterator

from wellform.python.analyzers.web import identity, models
from wellform.python.analyzers.web.faults import Fault
from wellform.python.analyzers.web.models import ACCOUNT, PASSWORD, Model
from wellform.python.analyzers.web.reader import Reader, location
from wellform.python.semantics.calls import last_name, name_for, string
from wellform.python.semantics.index.symbols import FunctionSymbol
from wellform.python.semantics.index.units import BODY
from wellform.python.semantics.inference import UnitSource
from wellform.python.semantics.reaching import definition
from wellform.python.syntax.grammar import walk

_TYPED = re.compile(r"(?:new_?|user_?)?(?:password|passwd|pwd)\d?")
_HASHES = re.compile(
    r"(?i)(?<!_)hash(?!ed_)|_hash\(|hash_|crypt|argon|pbkdf|(?:set|make)_password|PasswordType"
)
_WRITES_ACCOUNT = re.compile(r"(?is)\s*(?:insert\s+into|update)\s+[`\"]?(\w+).*pass")
_STORES = re.compile(r"\.(?:save|add|commit|create|get_or_create|update|insert\w*)\(")


def stored_in_clear(reader: Reader, symbol: FunctionSymbol) -> tuple[Fault, ...]:
    """The password of another service has to be kept readable, so only accounts count."""
    if not re.search("passw|pwd", symbol.unit.text):
        return ()
    source, function = reader.function(symbol)
    if function is None or _HASHES.search(source.code(function)):
        return ()
    message = "The password is stored in `{}` as it was typed."
    return tuple(
        Fault("WF305", location(source, node), message.format(model.name))
        for node in walk(function)
        if isinstance(node, ast.Call | ast.Assign)
        for model in _stores(reader, source, node)
        if model and (model.is_django_user or ACCOUNT.fullmatch(model.name))
        if not _hashes_itself(reader, model)
    )


def _stores(
    reader: Reader, source: UnitSource, node: ast.Call | ast.Assign
) -> Iterator[Model | None]:
    match node:
        case ast.Assign([ast.Attribute(record, field)], value) if PASSWORD.fullmatch(field):
            if _is_typed(source, value) and _STORES.search(source.text):
                yield _at_hand(reader, models.model_of_record(reader, source, record), source)
        case ast.Call(_, [query, values]) if table := _WRITES_ACCOUNT.match(
            string(definition(source, query)) or ""
        ):
            given = definition(source, values)
            if any(
                _is_typed(source, each)
                for each in getattr(given, "elts", getattr(given, "values", ()))
            ):
                yield Model(table[1], None)
        case ast.Call(ast.Attribute(collection, "insert_one"), [document]):
            if any(
                _is_typed(source, each)
                for each in getattr(definition(source, document), "values", ())
            ):
                yield Model(name_for(collection) or "", None)
        case ast.Call(function, keywords=named) if _STORES.search(source.text):
            name = last_name(function)
            is_typed = any(
                PASSWORD.fullmatch(k.arg or "") and _is_typed(source, k.value) for k in named
            )
            if is_typed and (name in ("create", "get_or_create", "update") or name[:1].isupper()):
                yield _at_hand(reader, models.model_of_record(reader, source, function), source)


def _at_hand(reader: Reader, model: Model | None, source: UnitSource) -> Model | None:
    """A model that cannot be read may hash what it is given. Django's user never does."""
    if model and model.fields is None and "request.user" in source.text:
        return model._replace(is_django_user=True)
    return model if model and models.is_table(reader, model) else None


def _is_typed(source: UnitSource, value: ast.expr) -> bool:
    """Whether it is the password of a request's form, body or parameter."""
    match value := definition(source, value):
        case ast.Attribute(field, "data") | ast.Call(ast.Attribute(field, "strip"), []):
            return _is_typed(source, field)
    if not _TYPED.fullmatch(name_for(value) or ""):
        return False
    root = next((each for each in walk(value) if isinstance(each, ast.Name)), None)
    if root is None:
        return False
    is_parameter = any(
        isinstance(b, ast.arg) for b in source.scopes.variable(root.id, root).bindings
    )
    origin = walk(definition(source, root))
    return is_parameter or "form" in root.id or any(map(identity.is_request, origin))


def _hashes_itself(reader: Reader, model: Model) -> bool:
    """Through a property, its constructor, a validator, a listener or the type of its column."""
    if model.symbol is None:
        return False
    units = [m.unit for m in reader.methods(model.symbol, "__init__", "save", "__setattr__")]
    for each in reader.index.classes(model.symbol):
        units += (
            u
            for u in reader.codebase.units(each.path, f"{each.name}.{BODY}")
            if "assword" in u.text.partition("=")[2]
        )
        text = reader.codebase.text(each.path) or ""
        if re.search(
            r"password\w*\.setter|(?:validates|listens?\w*)\([^)]*password|before_insert|pre_save",
            text,
        ):
            return True
    return any(_HASHES.search(each.text) for each in units)
