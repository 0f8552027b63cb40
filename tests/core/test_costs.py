import json

import pytest

from oraclemem import InputError
from oraclemem.core.budgets import parse_budgets
from oraclemem.core.costs import cost_rule, warn_if_unspaced
from oraclemem.core.errors import InputWarning


def test_words_and_bytes():
    assert [cost_rule("words")(text) for text in ("", "a  b\nc", "a\u00a0b")] == [1, 3, 2]
    assert [cost_rule("bytes")(text) for text in ("", "a" * 24, "a" * 25, "猫" * 9)] == [
        8,
        9,
        10,
        10,
    ]


def test_tokens_ignore_the_tokenizers_window(tmp_path):
    window = {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0}
    tokenizer = {
        "version": "1.0",
        "truncation": window,
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert cost_rule(f"tokens:{tmp_path / 'tokenizer.json'}")("tea, not milk") == 4


@pytest.mark.parametrize(
    ("name", "cause"),
    [("lines", "words, bytes, tokens"), ("tokens", "name the"), ("tokens:no.json", "cannot load")],
)
def test_bad_rules(name, cause):
    with pytest.raises(InputError, match=cause):
        cost_rule(name)


@pytest.mark.filterwarnings("error")
def test_only_unspaced_text_counted_in_words_is_warned_of():
    warn_if_unspaced(cost_rule("words"), ["Lives in 東京 now", "Vegetarian"], "store")
    warn_if_unspaced(cost_rule("bytes"), ["私は東京に住んでいます"], "store")
    for text in ("私は東京に住んでいます", "x" * 60):
        with pytest.warns(InputWarning, match="--cost bytes"):
            warn_if_unspaced(cost_rule("words"), [text], "store")


def test_budgets_are_absolute_or_shares_rounded_down():
    budgets = parse_budgets("300, 5%,2.50 %,0,100%,29%")
    assert [budget.label for budget in budgets] == [300, "5%", "2.5%", 0, "100%", "29%"]
    assert [budget.resolve(100) for budget in budgets] == [300, 5, 2, 0, 100, 29]


@pytest.mark.parametrize("text", ["", "-3", "0.05", "ten", "5%%", "1,000", "nan"])
def test_bad_budgets(text):
    with pytest.raises(InputError, match="budget"):
        parse_budgets(text)
