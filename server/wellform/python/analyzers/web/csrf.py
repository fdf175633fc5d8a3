"""Routes that change something for a logged-in browser, and let any site ask for that."""

from collections.abc import Iterator

from wellform.python.analyzers.web.endpoints import Endpoint
from wellform.python.analyzers.web.faults import Fault
from wellform.python.analyzers.web.signs import Sign
from wellform.python.analyzers.web.surroundings import Surroundings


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
