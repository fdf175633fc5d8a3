"""Models have seen little code with tabs, and write badly after it. So they are shown spaces."""

import re
from dataclasses import dataclass, replace

from wellform.core.protocols import Constraint, Done, Request, Verdict

_SPACES = "    "
_TABS = re.compile(r"^\t+", re.MULTILINE)
_INDENT = re.compile(rf"^(?:{_SPACES})+", re.MULTILINE)


def in_spaces(request: Request) -> Request:
    """Show a tab-indented file to the model in spaces. The candidates come back with tabs."""
    if len(_TABS.findall(request.prefix)) <= len(_INDENT.findall(request.prefix)):
        return request
    context = request.prefix.removesuffix(request.lead)
    prefix = _spaced(request.prefix)
    # Text that is put in the middle of a line starts with no indentation.
    opening = "" if not context.rpartition("\n")[2].strip() else "_"
    return replace(
        request,
        prefix=prefix,
        suffix=_spaced("_" + request.suffix)[1:],
        lead=prefix[len(_spaced(context)) :],
        constraint=_WithTabs(request.constraint, opening),
    )


def _spaced(text: str) -> str:
    return _TABS.sub(lambda tabs: tabs[0].replace("\t", _SPACES), text)


@dataclass(frozen=True)
class _WithTabs:
    constraint: Constraint
    opening: str

    def judge(self, text: str) -> Verdict | Done:
        return self.constraint.judge(self._tabbed(text))

    def finish(self, text: str) -> Verdict | Done:
        return self.constraint.finish(self._tabbed(text))

    def cut_back(self, text: str) -> str:
        return self.constraint.cut_back(self._tabbed(text))

    def _tabbed(self, text: str) -> str:
        tabbed = _INDENT.sub(lambda spaces: spaces[0].replace(_SPACES, "\t"), self.opening + text)
        return tabbed.removeprefix(self.opening)
