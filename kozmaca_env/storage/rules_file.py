"""House rules in a TOML file."""

from collections.abc import Mapping
from typing import Any

from kozmaca_env.base.errors import BadFile, BadHouseRule
from kozmaca_env.games.rules import clean_house_rules
from kozmaca_env.storage.files import PathLike
from kozmaca_env.storage.parsing import read_toml
from kozmaca_env.storage.resources import find_config
from kozmaca_env.storage.validation import check_version, with_clean_keys

RULES_VERSION = 1


def read_rules(source: PathLike) -> dict[str, Any]:
    """The house-rule keywords in a TOML file, or in a shipped one given by name ("turkish")."""
    path = find_config(source, "rules", "rules")
    rules = with_clean_keys(read_toml(path), ["version"])
    check_version(rules.pop("version", RULES_VERSION), RULES_VERSION, str(path))
    return check_house_rules(rules, str(path))


def check_house_rules(rules: Mapping[str, Any], source: str) -> dict[str, Any]:
    """The rules in their clean spelling. Refuses keys and values that no game has."""
    try:
        return clean_house_rules(rules)
    except BadHouseRule as error:
        raise BadFile(f"{source}: {error}") from error
