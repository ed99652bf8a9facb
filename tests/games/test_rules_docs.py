"""The examples in docs/rules.md and docs/records.md do what they say."""

import re
from pathlib import Path

import pytest

from kozmaca_env import action_text, load_record, parse_action, read_rules
from kozmaca_env.base.errors import BadFile
from kozmaca_env.games.rules import HOUSE_RULES

DOCS = Path(__file__).parents[2] / "docs"
TEXT = "".join((DOCS / page).read_text(encoding="utf-8") for page in ("rules.md", "records.md"))


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", TEXT, re.DOTALL)
    assert found
    return found


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks("python"):
        exec(code, {})
    Path("rules.toml").write_text(blocks("toml")[0])
    assert read_rules("rules.toml")["min_bid"] == 5
    Path("game.json").write_text(blocks("json")[0])
    assert load_record("game.json").turn == 0
    Path("game.json").write_text(blocks("json")[0].replace("TH QH AH", "TH 2H AH"))
    with pytest.raises(BadFile) as caught:
        load_record("game.json")
    assert [f"{caught.value}\n"] == blocks("text")


def test_the_tables_match_the_code():
    assert all(f"\n| `{name}` |" in TEXT for name in HOUSE_RULES)
    rows = TEXT.split("| also read |")[1].split("\n\n")[0].splitlines()[2:]
    assert len(rows) == 6
    for row in rows:
        forms = re.findall("`(.*?)`", row)
        assert {action_text(parse_action(form)) for form in forms} == {forms[0]}
