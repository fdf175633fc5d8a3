"""Parsing XML and YAML, and pickling."""

import re

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.taints import Taint
from wellform.python.analyzers.flow.domain.values import (
    NONE,
    UNKNOWN,
    Value,
    constant,
    mixed,
    portion,
)
from wellform.python.analyzers.flow.effects import peers
from wellform.python.analyzers.flow.effects.plain import tainted
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import Provenance
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import ClassSymbol

_ELEMENT = "xml.etree.ElementTree.fromstring()"
_IS_CONFIGURED = "<entities>"
_IS_UNSAFE = "<unsafe>"


def pickled(call: Call) -> Value:
    value = mixed(call.every(), ~kinds.DESERIALIZATION)
    return value._replace(doubt=kinds.EVERY & ~kinds.DESERIALIZATION)


def load_yaml(call: Call) -> None:
    loader = call.get(1, "Loader")
    classes = (o for o in (loader or UNKNOWN).origins if isinstance(o, ClassSymbol))
    bases = (b for of in classes for b in Index(call.host.codebase).lineage(of) if type(b) is str)
    names = [*loader.names, *(b for b in bases if "Full" not in b)] if loader else ["Loader"]
    names = [name for name in names if name.endswith("Loader")]
    if any(not re.search("Safe|Base|RoundTrip", name) for name in names):
        call.reach("yaml", *call.every(0, "stream"))
        call.flag("unsafe-yaml")


def yaml_object(call: Call) -> Value:
    """That of ruamel.yaml runs code only if its type says so."""
    made = call.fresh(f"{call.origin}()")
    is_unsafe = "unsafe" in call.argument("typ").strings
    return containers.with_attribute(made, _IS_UNSAFE, constant(True)) if is_unsafe else made


def load_with_object(call: Call) -> None:
    if containers.attribute(call.owner, _IS_UNSAFE):
        call.reach("yaml", *call.every(0, "stream"))


def lxml_parser(call: Call) -> Value:
    setting, made = call.get("resolve_entities"), call.fresh(f"{call.origin}()")
    if setting and setting.truth and not setting.strings:
        return made._replace(taints=_loads_entities(call, "`resolve_entities=True`"))
    return containers.with_attribute(made, _IS_CONFIGURED, setting) if setting else made


def set_feature(call: Call) -> None:
    feature, is_off = call.argument(0), call.argument(1).truth is False
    spelled = " ".join([*feature.names, *feature.strings])
    if "external_ges" in spelled or "external-general" in spelled:
        taints = () if is_off else _loads_entities(call, "the feature of external entities")
        parser = call.owner._replace(taints=taints, parts=None)
        call.changed = containers.with_attribute(parser, _IS_CONFIGURED, NONE) if is_off else parser


def parse_xml(call: Call) -> Value:
    """Given a name, a parser reads a file, whose content is not known."""
    document = call.argument(0, "text", "source", "string")
    parser = call.get(1, "parser") or (call.owner if "make_parser" in call.origin else UNKNOWN)
    is_content = document.text.lstrip().startswith("<") or "string" in call.name.lower()
    if parser.has(kinds.ENTITIES):
        if document.doubt or not is_content:
            call.reach("xml-entities", parser)
    elif not (
        containers.attribute(parser, _IS_CONFIGURED) or call.is_set(False, "resolve_entities")
    ):
        call.reach("xml", document, UNKNOWN)
    return element(call)


def element(call: Call) -> Value:
    content = peers.parsed(call) or portion(mixed(call.every()), call.site)
    return mixed([content, UNKNOWN], ~kinds.XML)._replace(origins=(_ELEMENT,))


def search(call: Call) -> Value:
    call.reach("xpath", *call.every(0, "path", "match", "_path"))
    return mixed([portion(call.owner, call.site), UNKNOWN])._replace(origins=(_ELEMENT,))


def _loads_entities(call: Call, what: str) -> tuple[Taint, ...]:
    return tainted(call, kinds.ENTITIES, Provenance.PROGRAM, what=what).taints
