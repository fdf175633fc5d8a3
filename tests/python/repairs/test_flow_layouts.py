"""However a view is laid out, its flows get the same repair, and its comments stay."""

import ast
import random
import re

import pytest

from repairing import findings, fixed
from web_apps import application

BODIES = [
    'data = open(os.path.join("files", name)).read()',
    'data = (Path("files") / name).read_text()',
    'page = f"<b>{name}</b>"\nif name:\n    return page',
    'if len(name) > 9:\n    return render_template_string("<b>" + name + "</b>")',
    "if len(name) > 8:\n    return redirect(name.strip())",
    'app.logger.info("Got %s", name)',
    "try:\n    int(name)\nexcept Exception as error:\n    return str(error), 500",
    "tree = etree.fromstring(name)\ntree.xpath(f\"//a[@b='{name}']\")",
]
START = "import os\nfrom pathlib import Path\nfrom lxml import etree"


def laid_out(text, chance):
    def commented(line):
        is_open = line[0].endswith("(")
        return line[0] + f"  # é {chance.random()}" * (is_open or chance.random() < 0.5)

    text = re.sub(r"(open|redirect|fromstring|info|xpath)\(", "\\1(\n ", text)
    text = re.sub(r"(?m)^ .*", commented, text)
    return re.sub(r"(?m)^(    )+", lambda indent: "\t" * (len(indent[0]) // 4), text)


@pytest.mark.parametrize("seed", range(6))
def test_the_layout_changes_nothing(seed):
    chance = random.Random(seed)
    plain = application("flask", "\n".join(chance.sample(BODIES, 4)), START)
    odd = laid_out(plain, chance)
    after = fixed(odd)
    assert not findings(after)
    assert ast.dump(ast.parse(after)) == ast.dump(ast.parse(fixed(plain)))
    assert sorted(re.findall("#.*", after)) == sorted(re.findall("#.*", odd))
