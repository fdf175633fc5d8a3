"""What a program fetches from a server."""

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain.values import Value
from wellform.python.analyzers.flow.effects.plain import tainted
from wellform.python.analyzers.flow.relevance.signs import WRITING_WORDS
from wellform.python.analyzers.flow.relevance.words import words
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import Provenance

_RESPONSE = "requests.Response()"


def fetched(call: Call) -> Value | None:
    """A server that the caller chooses may be hostile, and must not name the files to write."""
    url = call.argument(1 if call.name == "request" else 0, "url", "fullurl")
    is_any_server = url.identity and not url.is_setting and len(url.names) == len(url.origins)
    if not is_any_server or WRITING_WORDS.isdisjoint(words(call.site.unit.text)):
        return None
    data = tainted(call, kinds.PATH, Provenance.PRESUMED, what="a server's answer")
    return data._replace(origins=(_RESPONSE,))
