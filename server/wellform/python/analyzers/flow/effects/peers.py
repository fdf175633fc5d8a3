"""What a program fetches from a server, or reads from a file in a format that others write."""

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain.values import Value
from wellform.python.analyzers.flow.effects.plain import tainted
from wellform.python.analyzers.flow.relevance.signs import SINK_WORDS, WRITING_WORDS
from wellform.python.analyzers.flow.relevance.words import without_prose, words
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import Provenance

_RESPONSE = "requests.Response()"


def fetched(call: Call) -> Value | None:
    """No server may run code in its client. One that the caller chooses may be hostile outright."""
    url = call.argument(1 if call.name == "request" else 0, "url", "fullurl")
    is_a_key = url.constants and "://" not in url.text  # as for a `session` that is a dict
    if is_a_key or len(url.names) < len(url.origins):
        return None
    is_any_server = url.identity and not url.is_setting  # as a parameter has
    is_a_download = is_any_server and not WRITING_WORDS.isdisjoint(words(call.site.unit.text))
    if not (dangers := _nearby(call) | (kinds.PATH if is_a_download else 0)):
        return None
    data = tainted(call, dangers, Provenance.PRESUMED, what="a server's answer")
    return data._replace(origins=(_RESPONSE,))


def parsed(call: Call) -> Value | None:
    is_unknown = call.first.doubt and not call.first.has(kinds.INJECTIONS)
    return member(call) if is_unknown else None


def member(call: Call) -> Value | None:
    """A file that comes with the program is no outsider's."""
    unit = call.site.unit
    if not unit.name or "__file__" in unit.text or not _nearby(call) & kinds.CODE:
        return None
    return tainted(call, kinds.CODE, Provenance.PRESUMED, what="the content of a document")


def _nearby(call: Call) -> int:
    codebase = call.host.codebase
    return codebase.project.facts.lasting(_dangers_in, codebase.text(call.site.unit.path) or "")


def _dangers_in(text: str) -> int:
    own = words(without_prose(text))
    return sum(kind for kind, signs in SINK_WORDS.items() if not signs.isdisjoint(own))
