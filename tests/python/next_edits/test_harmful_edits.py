"""Changes that would parse and add no finding, but break the program if they were carried on."""

import pytest

from editing import Session, marked

HARMFUL = {
    "a comparison in a comparison": """def f(d, e, k):
    a = ⟦d.has_key(k)→k in d⟧
    b = ⟦e.has_key("g")→"g" in e⟧
    return a, b, d.has_key(k) == True
""",
    "a global that a parameter would hide": "rate = 2\ndef f(⟦n→rate⟧):\n    return n * rate\n",
    "a built-in that would be hidden": "def f(a):\n    ⟦n→len⟧ = 0\n    return len(a) + n\n",
    "a subclass's member": """class A:
    def __init__(self):
        self.⟦x→y⟧ = 1
class B(A):
    def y(self):
        return self.x
""",
    "a new variable from the old": "def f(x):\n    ⟦x→y⟧ = x.strip()\n    return x\n",
    "a built-in for a new parameter": "def f(a⟦→, id⟧):\n    return a\nf(1)\n",
    "comments in a call": "def f(⟦a, b→b, a⟧):\n    return a\nf(\n    1,  # one\n    2,\n)\n",
}


@pytest.mark.parametrize("text", HARMFUL.values(), ids=HARMFUL)
def test_nothing_is_offered(tmp_path, text):
    got, expected = marked(tmp_path, {"a.py": text})
    assert got == expected


def test_a_rename_leaves_a_file_that_has_the_new_name(tmp_path):
    files = {
        "a.py": "def ⟦load→read⟧(p):\n    return p\n",
        "b.py": "from a import load\ndef read(p):\n    return load(p) + 1\n",
    }
    got, expected = marked(tmp_path, files)
    assert got == expected


def test_updated_calls_teach_no_swap(tmp_path):
    session = Session(tmp_path, {"a.py": "def f(a, b, c):\n    return a\nf(1, 2, 3)\nf(4, 5, 6)\n"})
    session.type_over("a, b", "b, a")
    session.accept_all()
    session.type_over("a, c", "c, a")
    session.accept_all()
    assert session.text == "def f(b, c, a):\n    return a\nf(2, 3, 1)\nf(5, 6, 4)\n"


def test_a_call_and_those_in_its_arguments_are_updated_together(tmp_path):
    text = (
        "def pair(a, b):\n    return a - b\n\n\nprint(pair(pair(1, 2), pair(3, 4)), pair(5, 6))\n"
    )
    user = Session(tmp_path, {"main.py": text})
    user.replace("def pair(a, b)", "def pair(b, a)")
    [change] = user.engine.everywhere(user.snapshot)
    user.accept_all()
    assert user.text == change.after.text
    assert user.text.endswith("print(pair(pair(4, 3), pair(2, 1)), pair(6, 5))\n")
