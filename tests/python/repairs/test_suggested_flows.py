"""The rules for flows repair a suggestion without touching what the user has typed."""

import pytest

from marked import completed
from scripted import Script
from web_apps import application

START = 'import os\nFOLDER = os.getenv("FOLDER")'


@pytest.mark.parametrize(
    ("typed", "suggested", "repaired"),
    [
        ("", "return send_file(os.path.join(FOLDER, name))", "send_from_directory(FOLDER, name)"),
        ("return ", 'open(f"{FOLDER}/{name}").read()', "safe_join(FOLDER, name) or abort(404)"),
        ("path = os.path.join(FOLDER, name)\n", "return send_file(path)", "is_relative_to"),
        ("", "return redirect(name)", 'name = "/"\n    return redirect(name)'),
        ("", 'return render_template_string("<b>" + name)', '("<b>{{ name }}", name=name)'),
        (
            "try:\n    int(name)\nexcept Exception as error:\n    ",
            "return str(error), 500",
            'app.logger.exception(error)\n        return "Internal error", 500',
        ),
    ],
)
def test_the_best_suggestion_is_the_repaired_one(typed, suggested, repaired):
    text = application("flask", typed + "|", START)
    best = completed(text, Script([suggested]), repair_methods=["rules"], max_tokens=99)[0]
    assert repaired in best
    assert text.partition("def view")[2].partition("|")[0] in best
