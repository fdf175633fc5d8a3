"""FRANC's rules for Java, before any compiler."""

import random

import pytest

from wellform.core.candidates import Candidate
from wellform.core.text import Snapshot
from wellform.java import syntax
from wellform.java.site import JavaSite

HEADER = "    static int size(List<String> rows) {"
PROMPT = f"import java.util.*;\n\nclass Rows {{\n    /** Zählt {{ 🙂. */\n{HEADER}\n"
BODY = "        return rows.size();"
END = "\n    }\n}"
HELPER = "    static int twice(int n) { return 2 * n; }"


def cleaned(text, prompt=PROMPT, disabled=()):
    site = JavaSite(Snapshot(prompt), compiles=lambda _: True)
    candidate = site.clean(Candidate(text), disabled)
    return candidate and site.program(candidate).text


@pytest.mark.parametrize(
    "reply",
    [
        BODY,
        BODY.strip(),
        BODY + END,
        (BODY + END).replace("\n", "\r\n"),
        PROMPT + BODY + END,
        f"Here it is:\n```java\n{HEADER}\n{BODY}\n    }}\n```\nIt counts them.",
        f"Call it so:\n```\nsize(rows);\n```\n```java\nclass Main {{\n{HEADER}\n{BODY}{END}\n```",
        f"{BODY}{END}\n```\nThat is all; nothing else.",
        f"{BODY}{END}<|endoftext|>package next;",
        f"{BODY}{END}\n}}\nThe closers {{ are wrong.",
        f"{BODY}{END}\n\npublic class Extra {{ void f() {{}} }}\nclass Cut {{ int",
        f"{BODY}\n    }}\n\n    /** Unasked. */\n    static void main() {{\n f();\n g(",
        f'{BODY}\n        String cut = "}} {{',
        f"{BODY}{END}\nclass Second {{\n{HEADER}\n        return 3;{END}",
        f"<think>\nf();\n</think>So: ```java title=a\n{HEADER}\n{BODY}\n    }}\n```",
        f'import org.junit.Test;\nint size(@A("b") final List<String> rows) {{\n{BODY}\n    }}',
        f"{BODY}\n        /* an open comment }}",
    ],
)
def test_a_reply_becomes_the_prompt_with_its_method_finished(reply):
    assert cleaned(reply) == PROMPT + BODY + END


def test_a_cut_inside_blocks_closes_each_at_its_own_depth():
    loop = (
        "        for (String row : rows) {\n            if (row.isEmpty()) {\n                f();"
    )
    closers = "\n            }\n        }"
    assert cleaned(f"{loop}\n                g(row,") == PROMPT + loop + closers + END


def test_a_trimmed_reply_starts_its_own_line():
    assert cleaned(BODY.strip(), PROMPT.rstrip()) == PROMPT + BODY + END


@pytest.mark.parametrize(
    "shape", ["{body}\n\n{helper}\n}}", "class A {{\n{helper}\n{header}\n{body}\n}}"]
)
def test_a_helper_that_is_called_stays(shape):
    body = "        return twice(rows.size());\n    }"
    reply = shape.format(body=body, helper=HELPER, header=HEADER)
    assert cleaned(reply) == f"{PROMPT}{body}\n\n{HELPER}\n}}"


def test_an_overload_is_no_restatement():
    reply = (
        "        return size(rows, 0);\n    }\n    static int size(List<String> r, int n) {\nf();"
    )
    assert cleaned(reply).startswith(PROMPT + reply)


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (PROMPT, "  return T[0];\n}\nstatic int[] T = {0};\nstatic { T[0] = 7; }\n}"),
        ("class A { final int n; int f() {", " return n; } A() { n = 1; } }"),
        ("class A implements Runnable { int f() {", " return 1; } public void run() {} }"),
        ("class A { void run() {", " new Thread(new Runnable() {\n void run() { f(); } }); } }"),
        ("class A { int f(int n) { return Math.max(", "n, 2); } }"),
    ],
)
def test_what_the_program_needs_is_left_alone(prompt, reply):
    assert cleaned(reply, prompt) == prompt + reply


def test_an_import_follows_a_package_on_the_same_line():
    found = cleaned(" return new Random(); } }", "package p; class A { Object f() {")
    assert found.startswith("package p;import java.util.Random;")


def test_a_class_that_is_used_stays():
    reply = f"        return new Counter().n;{END}\nclass Counter {{ int n; }}"
    assert cleaned(reply + "\nclass Unused {}") == PROMPT + reply


@pytest.mark.parametrize(
    "body", ["", "// TODO", "return 0;", 'throw new Error("Not implemented");', "Sorry, no."]
)
def test_a_placeholder_is_no_body(body):
    assert cleaned(body + END) is None


def test_imports_come_from_the_reply_or_from_the_jdk():
    body = "return Lists.of(Files.list(java.nio.file.Path.of(new ArrayList<>()))).size();"
    reply = f"import a.Lists;\nimport java.util.*;\n{HEADER}\n{body}\n}}"
    imports = "import java.util.*;\nimport a.Lists;\nimport java.nio.file.Files;\n\nclass"
    assert cleaned(reply).startswith(imports)
    assert "Files;" not in cleaned(reply, disabled=["imports"])


def test_a_suppression_that_the_model_wrote_is_removed():
    reply = 'return f();\n}\n@SuppressFBWarnings("NP")\nint f() { return 1; }\n}'
    assert "Suppress" not in cleaned(reply)


def test_wherever_a_reply_is_cut_what_is_kept_parses_and_starts_with_the_prompt():
    reply = (
        '        char open = \'{\'; // }\n        String é = "}\\"";\n'
        "        for (String row : rows) {\n            switch (row) {\n"
        '                case "a": return twice(1);\n            }\n        }\n'
        f"        return 1;\n    }}\n{HELPER}\n}}\nclass Extra {{ }}"
    )
    kept = [cleaned(reply[:cut]) for cut in random.Random(0).sample(range(len(reply)), 120)]
    assert sum(map(bool, kept)) > 100
    for program in filter(None, kept):
        assert program.startswith(PROMPT)
        assert not syntax.parse(program).has_error
