"""The viable-prefix check rests on compiler flags that CPython does not document."""

import gc
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from wellform.evaluation.cursors import library_files
from wellform.python.syntax.grammar import parse, syntax_error, viable_prefix
from wellform.python.syntax.lines import logical_lines

EVERY_KIND_OF_SYNTAX = '''\
@cache
async def f(a, /, b: int = 0x_1F, *c, d=1.5e-3j, **e) -> "T":
    """Doc 🙂."""
    async with g() as h, i:
        [j async for j in h if not j is None]
    match a:
        case {"k": [1, *_]} | P(x=-1) if (n := 2) >= 1:
            del a[1:2, ...], b.c
    try:
        x **= rb'\\x' if a else f"{a!r:>{b}} {{}}"  # (
    except* (E, F) as error:
        raise G from error
    finally:
        y = lambda *z: \\
            (yield)
'''


def test_every_prefix_of_valid_code_is_viable():
    assert syntax_error(EVERY_KIND_OF_SYNTAX) is None
    prefixes = (EVERY_KIND_OF_SYNTAX[:cut] for cut in range(len(EVERY_KIND_OF_SYNTAX) + 1))
    assert [prefix for prefix in prefixes if not viable_prefix(prefix)] == []


def test_random_prefixes_of_library_files_are_viable():
    rng = random.Random(1)
    for path in library_files():
        text = path.read_text("utf-8")
        starts = [line.start for line in logical_lines(text) if line.keyword in ("def", "class")]
        for start in rng.choices([at for at in starts if not text[at].isspace()], k=20):
            prefix = text[start : start + rng.randrange(1500)]
            assert viable_prefix(prefix), prefix


@pytest.mark.parametrize(
    "text",
    [
        "x = = ",
        "f(a b",
        "f(]",
        "1 + * ",
        "def 1",
        "def f():\nx",
        "x = 1\n  y",
        "else",
        "class A:\n    x\n  y",
        "import a.(",
        "x = 'a\n",
        "x = 1 $",
        "for x in y z",
    ],
)
def test_a_dead_prefix_is_refused(text):
    assert not viable_prefix(text + " " * text.isalpha())


@pytest.mark.parametrize("text", ["break", "def f(a, a): pass", "return 1", "await x"])
def test_the_final_check_sees_what_the_parser_lets_pass(text):
    assert syntax_error(text)


def test_threads_parse_side_by_side():
    def give_way(*_):
        time.sleep(0.001)

    def size_at(depth):
        return size_at(depth - 1) if depth else len(parse("a = [b]\n" * 2000).body)

    gc.callbacks.append(give_way)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(size_at, range(8))) == [2000] * 8
    finally:
        gc.callbacks.remove(give_way)
