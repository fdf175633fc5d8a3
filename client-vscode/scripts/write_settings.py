"""Writes the server's settings into package.json. Run it as `make extension-settings`."""

import json
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from wellform.settings import ENDPOINT_KEYS, USER_ONLY, Settings

MANIFEST = Path(__file__).parents[1] / "package.json"

Json = dict[str, Any]


def with_settings(manifest: Json) -> Json:
    manifest = deepcopy(manifest)
    server, extension = manifest["contributes"]["configuration"]
    schema = Settings.model_json_schema()
    server["properties"], restricted = {}, list(extension["properties"])
    for order, (path, setting) in enumerate(_leaves(schema, schema.get("$defs", {}))):
        name, user_only = ".".join(("wellform", *path)), path[0] in USER_ONLY
        # A window has one model, however many folders it holds.
        scope = "window" if user_only else "resource"
        # Not even a trusted workspace may say where the key goes.
        if path[0] in (*ENDPOINT_KEYS, "instruct-model"):
            scope = "machine"
        server["properties"][name] = {**setting, "scope": scope, "order": order}
        if user_only:
            restricted.append(name)
    server["properties"]["wellform.partial-suggestions"]["default"] = True  # see client.ts
    manifest["capabilities"]["untrustedWorkspaces"]["restrictedConfigurations"] = restricted
    return manifest


def _leaves(table: Json, definitions: Json) -> Iterator[tuple[tuple[str, ...], Json]]:
    """The Settings UI has fields only for flat values, so a table's keys become dotted ones."""
    for key, field in table["properties"].items():
        field = _plain(field, definitions)
        if "properties" in field:
            for path, setting in _leaves(field, definitions):
                yield (key, *path), {"markdownDescription": field["description"], **setting}
        else:
            if description := field.pop("description", None):
                field["markdownDescription"] = " ".join(description.split())
            yield (key,), field


def _plain(field: Json, definitions: Json) -> Json:
    """Without references and unions, which the Settings UI does not follow."""
    field = {key: value for key, value in field.items() if key != "title"}
    if reference := field.pop("$ref", None):
        field = _plain(definitions[reference.rpartition("/")[2]], definitions) | field
    if options := [_plain(option, definitions) for option in field.pop("anyOf", ())]:
        limits = {key: value for option in options for key, value in option.items()}
        limits.pop("const", None)  # It would bar the other types.
        field = limits | field | {"type": [option["type"] for option in options]}
    if "items" in field:
        field["items"] = _plain(field["items"], definitions)
    return field


if __name__ == "__main__":
    written = with_settings(json.loads(MANIFEST.read_text("utf-8")))
    MANIFEST.write_text(json.dumps(written, indent=2, ensure_ascii=False) + "\n", "utf-8")
