import json

import pytest

from wellform.core.errors import WellformError
from wellform.evaluation.bleu import bleu, is_exact, tokens
from wellform.training import corpus, django

ROWS = [
    {"intent": "How?", "rewritten_intent": "reverse `é`", "snippet": "é[::-1]"},
    {"intent": "leave", "rewritten_intent": None, "snippet": "exit()"},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def read(tmp_path, content):
    path, skipped = tmp_path / "pairs.jsonl", corpus.Skipped()
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [(pair.intent, pair.snippet) for pair in corpus.read(path, skipped)], skipped.lines()


@pytest.mark.parametrize(
    "text", [LINES, "\ufeff" + LINES.replace("\n", "\r\n\r\n"), json.dumps(ROWS, indent=1)]
)
def test_every_form_reads_alike(tmp_path, text):
    assert read(tmp_path, text) == ([("reverse `é`", "é[::-1]"), ("leave", "exit()")], [])


def test_bad_rows_are_counted_and_located(tmp_path):
    pairs, [broken, partial] = read(tmp_path, LINES + '{"intent"\n{"intent": "x"}\n7\n')
    assert len(pairs) == 2
    assert broken.startswith("Skipped 1 row: not JSON") and broken.endswith("pairs.jsonl:3)")
    assert partial.startswith("Skipped 2 rows") and partial.endswith("pairs.jsonl:4)")


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "has no pairs"), ("[{", "not valid JSON"), (LINES.encode("utf-16"), "not UTF-8")],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(WellformError, match=cause):
        read(tmp_path, content)


def test_no_question_is_on_both_sides_of_the_split(tmp_path):
    rows = [
        {"intent": f"do {n}", "snippet": f"f({n})", "question_id": n // 3 + 1} for n in range(99)
    ]
    (tmp_path / "all.json").write_text(json.dumps(rows))
    train, dev = corpus.train_and_dev(tmp_path / "all.json", corpus.Skipped())
    assert (len(train), len(dev)) == (90, 9)
    assert not {pair.question for pair in train} & {pair.question for pair in dev}


@pytest.mark.parametrize(
    "fragment",
    ["  else :", " elif a :", "try :", "except E as e :", "finally :", "@ property", "def f ( ) :"],
)
def test_djangos_fragments_are_made_whole(fragment):
    assert fragment.strip() in django.whole(fragment)
    compile(django.whole(fragment), "", "exec")


def test_djangos_names_are_found_by_alignment():
    comment = "call the method self.get with string 'key' and key, substitute it for value."
    assert django.aligned(comment, "value = self . get ( 'key' , key )") == (
        "call the method `self.get` with string 'key' and `key`, substitute it for `value`."
    )


def test_conalas_tokens():
    assert tokens("""getItem(a_b, "x")""") == ["get", "Item", "(", "a_b", ",", "`", "x", "`", ")"]
    assert is_exact("f('x')", 'f( "x" )') and not is_exact("f(x)", "f('x')")


def test_bleu_against_a_worked_example():
    assert bleu(["a b c d e"], ["a b c d x"]) == pytest.approx(100 * (1 / 5) ** 0.25)
    assert bleu(["a b c d e"], ["a b c d"]) == pytest.approx(77.88, abs=0.01)
    assert bleu(["a b c d"], [""]) == 0
