"""The fields of format strings."""

import pytest

from wellform.embedded.formats import brace_fields, percent_fields


@pytest.mark.parametrize(
    ("fields", "form", "expected"),
    [
        (percent_fields, "%s 5%% %d", [(0, "s", False), (None, "", False), (1, "d", False)]),
        (percent_fields, "%(a)r %-5.2f", [("a", "r", False), (0, "f", True)]),
        (percent_fields, "5%", [(0, "%", False)]),
        (brace_fields, "{} {{ {!r}", [(0, "", False), (None, "", False), (1, "r", False)]),
        (brace_fields, "{1:d} {a:05d}", [(1, "d", False), ("a", "d", True)]),
        (brace_fields, "{a.b[0]:{width}} }", [("a", "}", True), ("", "", False)]),
    ],
)
def test_a_field_names_its_argument_and_how_it_is_shown(fields, form, expected):
    assert [(each.key, each.conversion, each.has_layout) for each in fields(form)] == expected
