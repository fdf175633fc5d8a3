"""Each family of models gets its fill-in-the-middle prompt as it was trained on it."""

import pytest

from scripted import byte_tokenizer
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.vocabulary import Vocabulary

ABOVE = "x = 1 + 2 + 3 + 4 + 5678\n"  # one step, with a token for each character
STARCODER = ("<fim_prefix>", "<fim_suffix>", "<fim_middle>")
DEEPSEEK = [
    f"<\uff5c{name}\uff5c>" for name in ("fim▁begin", "fim▁hole", "fim▁end", "begin▁of▁sentence")
]


@pytest.mark.parametrize(
    ("model", "markers", "suffix", "layout"),
    [
        ("bigcode/starcoder2-3b", STARCODER, ")\n", "{0}{above}{1})\n{2}f("),
        ("JetBrains/Mellum-4b-base", STARCODER, ")\n", "{1})\n{0}{above}{2}f("),
        ("./mellum", STARCODER, "\n", "{above}f("),
        ("deepseek-ai/deepseek-coder-1.3b-base", DEEPSEEK, ")\n", "{3}{0}{above}{1})\n{2}f("),
        ("deepseek-ai/deepseek-coder-1.3b-base", DEEPSEEK, "\n", "{3}{above}f("),
    ],
)
def test_the_layout_of_a_family(model, markers, suffix, layout):
    tokenizer = byte_tokenizer(*markers)
    tokens = Prompt.of(Vocabulary(tokenizer, model), f"{ABOVE}f(a", suffix, 99).tokens
    spelled = tokenizer.decode(tokens, skip_special_tokens=False)
    assert spelled == layout.format(*markers, above=ABOVE)


def test_a_prompt_with_the_suffix_first_keeps_to_its_limit():
    vocabulary = Vocabulary(byte_tokenizer(*STARCODER), "mellum")
    assert len(Prompt.of(vocabulary, ABOVE * 20, ABOVE * 20, 99).tokens) <= 99
