import io
from pathlib import Path

import defusedxml
import pytest
import yaml

from repairing import before_and_after, check, declines, findings, fixed, offers
from wellform.core.fixes import Safety

ENTITY = '<!DOCTYPE a [<!ENTITY e "boom">]><a>&e;</a>'


def test_eval_reads_data_and_no_longer_runs_code(tmp_path):
    before, after = before_and_after("def read(text):\n return eval(text)")
    assert before.read("{'a': [1, -2.5]}") == after.read("{'a': [1, -2.5]}") == {"a": [1, -2.5]}
    attack = f"__import__('os').mkdir({str(tmp_path / 'made')!r})"
    with pytest.raises(ValueError, match="malformed"):
        after.read(attack)
    before.read(attack)
    assert Path(tmp_path, "made").exists()


@pytest.mark.parametrize("loader", ["yaml.Loader", "Loader=yaml.UnsafeLoader"])
def test_yaml_reads_data_and_no_longer_runs_code(tmp_path, loader):
    before, after = before_and_after(f"import yaml\ndef read(t):\n return yaml.load(t, {loader})")
    assert before.read("a: [1, yes]") == after.read("a: [1, yes]") == {"a": [1, True]}
    attack = f"!!python/object/apply:os.mkdir ['{tmp_path / 'made'}']"
    with pytest.raises(yaml.YAMLError):
        after.read(attack)
    before.read(attack)
    assert Path(tmp_path, "made").exists()


@pytest.mark.parametrize(
    ("imports", "body"),
    [
        ("import xml.etree.ElementTree as ET", "return ET.fromstring(text).text"),
        ("import xml.etree.cElementTree as ET", "return ET.parse(stream).getroot().text"),
        ("from xml.etree.ElementTree import iterparse", "return [*iterparse(stream)][0][1].text"),
        (
            "from xml.etree import ElementTree as E",
            "p = E.XMLParser(); p.feed(text); return p.close().text",
        ),
        (
            "from xml.dom import minidom",
            "return minidom.parseString(text).lastChild.firstChild.data",
        ),
        (
            "from xml.dom import expatbuilder as b",
            "return b.parse(stream).lastChild.firstChild.data",
        ),
        ("from xml.dom import pulldom", "return [*pulldom.parseString(text)][2][1].data"),
        ("import xml.sax", "xml.sax.parseString(text, handler)"),
        ("import xml.sax", "xml.sax.parse(stream, handler)"),
        (
            "import xml.sax",
            "p = xml.sax.make_parser(); p.setContentHandler(handler); p.parse(stream)",
        ),
        (
            "from xml.sax.expatreader import create_parser",
            "p = create_parser(); p.setContentHandler(handler); p.parse(stream)",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_xml_is_read_and_entities_are_refused(imports, body):
    before, after = before_and_after(f"""
        {imports}
        from xml.sax.handler import ContentHandler
        def parse(text, stream, handler):
            {body}
        def read(text, stream):
            handler, seen = ContentHandler(), []
            handler.characters = seen.append
            return parse(text, stream, handler) or "".join(seen)
    """)

    def read(program, text):
        return program.read(text, io.BytesIO(text.encode()))

    assert read(before, "<a>é</a>") == read(after, "<a>é</a>") == "é"
    assert read(before, ENTITY) == "boom"
    with pytest.raises(defusedxml.EntitiesForbidden):
        read(after, ENTITY)


def test_only_the_parsing_call_moves_and_the_title_names_the_dependency():
    check("""
          import xml.etree.ElementTree as ET
        +
        + import defusedxml.ElementTree
        - root = ET.fromstring(text)
        + root = defusedxml.ElementTree.fromstring(text)
          ET.SubElement(root, "child")
    """)
    [fix] = offers("import xml.etree.ElementTree as ET\nET.fromstring(text)\n")
    assert "defusedxml (a new dependency" in fix.title


def test_yaml_aliases_are_resolved():
    check(
        """
          import yaml as y
          from yaml import load as ld
        - print(ld(a), y.load(b))
        + print(y.safe_load(a), y.safe_load(b))
        """,
        Safety.SAFE,
    )


def test_the_c_loader_stays_fast():
    check("""
          import yaml
        - yaml.load(text, Loader=yaml.CLoader)
        + yaml.load(text, Loader=yaml.CSafeLoader)
    """)


@pytest.mark.parametrize(
    "program",
    [
        "import yaml\nfrom ruamel import yaml as r\nr.load(text)",
        "import yaml\ndef f(yaml):\n yaml.load(text)",
        "import yaml\nyaml.load(text, Loader=OwnLoader)",
        "import yaml\nyaml.load(text, yaml.BaseLoader)",
        "import yaml\nyaml.load(text, **options)",
        "import yaml\nyaml.add_constructor('!a', f)\nyaml.load(text)",
        "from xml.etree import ElementTree as E\nE.parse(path, parser=own)",
        "from xml.etree import ElementTree as E\nE.fromstring(text, own)",
        "import xml.sax\nxml.sax.parseString(read(), handler)",
        "x = eval(text, {'a': 1})",
        "eval(text)",
        "eval(name).__doc__ = text",
        "x = eval(name).shape",
        "x = eval('self.' + name)",
        "x = eval(f'{a} * {b}')",
        "x = eval(compile(text, 'f', 'eval'))",
        "f = eval(name)\nf()",
        "def f(eval):\n return eval(text)",
    ],
)
def test_declines(program):
    declines(program)


@pytest.mark.parametrize(
    ("program", "words"),
    [("import pickle\npickle.loads(data)", "cannot read existing pickles"), ("exec(code)", "exec")],
)
def test_advice_where_no_rewrite_is_right(program, words):
    assert fixed(program) == program
    [finding] = findings(program)
    assert words in finding.advice
    assert finding.to_json()["advice"] == finding.advice


def test_reading_the_text_for_eval_warns_of_nothing(recwarn):
    text = r"""x = eval("'\\d" + rest + "'")"""
    assert offers(text)
    assert not [warning for warning in recwarn if warning.filename == "<unknown>"]
