"""What the client hands back to the server: the arguments of commands, and an action's `data`.

The protocol gives them no types, so they are checked here before any handler sees them.
"""

from typing import Any

import attrs
from lsprotocol import types
from lsprotocol.converters import get_converter
from pydantic import BaseModel, ConfigDict, NonNegativeInt, TypeAdapter, ValidationError

ACCEPT = "wellform.accept"
REPAIR = "wellform.repair"
APPLY = "wellform.apply"
ACCEPT_NEXT_EDIT = "wellform.acceptNextEdit"
DISMISS_NEXT_EDIT = "wellform.dismissNextEdit"
INLINE_EDIT = "textDocument/copilotInlineEdit"

JSON = get_converter()


class _Accepted(BaseModel):
    uri: str
    additions: list[tuple[NonNegativeInt, str]]
    cursor: NonNegativeInt
    above: int


class _Target(BaseModel):
    model_config = ConfigDict(strict=True)

    uri: str
    version: int
    comment: NonNegativeInt = 0


class _Offered(BaseModel):
    key: str


@attrs.define
class InlineEditParams:
    text_document: types.OptionalVersionedTextDocumentIdentifier
    position: types.Position


@attrs.define
class InlineEditRequest:
    id: int | str
    params: InlineEditParams
    method: str = INLINE_EDIT
    jsonrpc: str = "2.0"


_ARGUMENTS: dict[str, TypeAdapter[Any]] = {
    ACCEPT: TypeAdapter(tuple[_Accepted]),
    REPAIR: TypeAdapter(tuple[_Target]),
    ACCEPT_NEXT_EDIT: TypeAdapter(tuple[_Offered]),
    DISMISS_NEXT_EDIT: TypeAdapter(tuple[_Offered]),
    APPLY: TypeAdapter(tuple[dict[str, Any]]),
}


def fault_in(params: object) -> str | None:
    """Say what is wrong with a request's untyped values, if anything is."""
    try:
        match params:
            case types.ExecuteCommandParams(command=command) if command not in _ARGUMENTS:
                return f"there is no command {command}"
            case types.ExecuteCommandParams(command=command, arguments=arguments):
                [argument] = _ARGUMENTS[command].validate_python(arguments)
                if command == APPLY:
                    return fault_in(JSON.structure(argument, types.CodeAction))
            case types.CodeAction(data=data) if data is not None:
                _Target.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = next((f"`{each}`" for each in reversed(first["loc"]) if isinstance(each, str)), "it")
        return f"this is not what the server handed out: {key}: {first['msg']}"
    except ExceptionGroup:  # how the converter reports a field that does not fit
        return "the argument is not a code action"
    return None
