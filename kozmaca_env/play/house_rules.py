"""House rules that come from outside: as keywords, or as the name of a shipped preset."""

import reprlib
from contextlib import suppress
from functools import cache
from typing import Any

from kozmaca_env.base.checks import spelled
from kozmaca_env.base.errors import BadHouseRule
from kozmaca_env.games import GAMES, game_name
from kozmaca_env.games.house_rules import HOUSE_RULES
from kozmaca_env.games.rules import Rules, clean_house_rules
from kozmaca_env.play.refusals import Refused, RuleOfAnotherGame
from kozmaca_env.storage.resources import data_path
from kozmaca_env.storage.rules_file import read_rules

CALL_BREAK = "callbreak"


@cache
def shipped_presets() -> dict[str, dict[str, Any]]:
    files = sorted(data_path("configs", "rules").glob("*.toml"))
    return {file.stem: read_rules(file) for file in files}


def presets(game: str) -> dict[str, dict[str, Any]]:
    """The shipped presets that this game can be played under, each with only what it sets."""
    return {name: dict(rules) for name, rules in shipped_presets().items() if fits(game, rules)}


def preset_in_force(rules: Rules) -> str | None:
    """The preset whose rules of play all hold, however long the match is."""
    for name, wanted in presets(rules.game).items():
        of_play = [key for key in wanted if HOUSE_RULES[key].changes_play]
        if all(getattr(rules, key) == wanted[key] for key in of_play):
            return name
    return None


def in_tenths(rules: Rules) -> bool:
    """Whether this table's players write 31 points as 3.1."""
    return preset_in_force(rules) == CALL_BREAK


def fits(game: str, house_rules: dict[str, Any]) -> bool:
    with suppress(Refused):
        return bool(match_rules(game, house_rules))
    return False


def match_rules(game: str, house_rules: dict[str, Any] | str) -> Rules:
    """Rules from keys that might name some other parameter, or from a name that is never a path."""
    if isinstance(house_rules, str):
        house_rules = _shipped(house_rules)
    spec = GAMES[game_name(game)]
    unknown = [name for name in house_rules if spelled(name, HOUSE_RULES) not in HOUSE_RULES]
    try:
        clean_house_rules(dict.fromkeys(unknown))
        return Rules.of(spec.name, True, **house_rules)
    except BadHouseRule as error:
        rule = spec.rule(error.name)
        if rule is None:
            kind = RuleOfAnotherGame if error.name in HOUSE_RULES else Refused
            raise kind(str(error), house_rule=error.name) from None
        allowed: dict[str, Any] = {"low": rule.low, "high": rule.high}
        allowed = {"values": list(rule.values)} if rule.values else allowed
        raise Refused(str(error), house_rule=rule.name, **allowed) from None


def _shipped(name: str) -> dict[str, Any]:
    shipped = shipped_presets()
    if (clean := spelled(name, shipped)) not in shipped:
        raise Refused(
            f"rules: there is no preset {reprlib.repr(name)}; there are {', '.join(shipped)}"
        )
    return shipped[clean]
