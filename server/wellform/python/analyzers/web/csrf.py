"""Routes that change something for a logged-in browser, and let any site ask for that."""

import re
from collections.abc import Iterator

from wellform.python.analyzers.web.endpoints import Endpoint
from wellform.python.analyzers.web.faults import Fault
from wellform.python.analyzers.web.signs import Sign
from wellform.python.analyzers.web.surroundings import Surroundings

_DELETES = re.compile(r"\.delete\(\)|\bsession\.delete\(")
_ONLY_FOR_OTHER_METHODS = re.compile(
    r"(?i)method|token|csrf|nonce|\.is_valid\(|\.validate|require_post|[\"']post[\"']"
    r"|request\.(?:post|body|form|data|json|get_json|is_ajax|headers|meta)\b"
    r"|@[\w.]+\.(?:post|put|patch|delete)\("
)


def exempted(endpoint: Endpoint, around: Surroundings) -> Iterator[Fault]:
    """REST framework exempts every view, and checks those with a session itself."""
    exemption = next((each for each in endpoint.guards if Sign.NO_CSRF in each.signs), None)
    if exemption is None or endpoint.signs & (Sign.REST | Sign.TOKEN):
        return
    signs = endpoint.signs
    acts_for_caller = signs & (Sign.LOGIN | Sign.USES) and Sign.COOKIE | Sign.WRITES in signs
    if acts_for_caller and Sign.TOKEN not in around.protected(endpoint).signs:
        message = (
            f"`{endpoint.name}` acts for whoever is logged in by a cookie, and is exempt from the "
            "check of CSRF."
        )
        example = exemption.location, "The check is switched off here"
        yield Fault(
            "WF205", endpoint.location, message, example=example, culprits=(exemption.location,)
        )


def deleting_on_get(endpoint: Endpoint) -> Iterator[Fault]:
    """No framework checks a GET. A decorator that is no known guard may refuse that method."""
    if endpoint.view or Sign.LOGIN | Sign.COOKIE not in endpoint.signs or not endpoint.paths:
        return
    unit, guards = endpoint.location.unit, endpoint.guards
    decorators = re.findall(r"(?m)^\s*@(?:\w+\.)*(\w+)", unit.text)
    known = {"route", "get", *(each.title.rpartition(".")[2] for each in guards)}
    if endpoint.signs & (Sign.REST | Sign.TOKEN) or any(Sign.WRITES in g.signs for g in guards):
        return
    takes_get = known.issuperset(decorators) and not _ONLY_FOR_OTHER_METHODS.search(unit.text)
    if takes_get and not endpoint.functions[0].position and _DELETES.search(unit.text):
        message = (
            f"`{endpoint.name}` deletes a record for whoever is logged in by a cookie, even on a "
            "GET, which is exempt from the check of CSRF."
        )
        yield Fault("WF205", endpoint.location, message)
