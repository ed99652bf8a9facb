"""The table of games on the environments' page is current."""

from pathlib import Path

from kozmaca_env import env
from tests.playing import SPECS

DOCS = Path(__file__).parents[2] / "docs"


def sizes_table():
    lines = ["| `game` | id | actions | observation | state |", "|---|---|--:|--:|--:|"]
    for game, spec in SPECS.items():
        table = env(game, observation="flat")
        sizes = (
            table.action_space("player_0").n,
            *table.observation_space("player_0").shape,
            *table.state_space.shape,
        )
        lines.append(f"| `{game}` | `{spec.env_id}` | {' | '.join(map(str, sizes))} |")
    return "\n".join(lines)


def test_the_table_of_games_is_current():
    page, table = (DOCS / "environments.md").read_text("utf-8"), sizes_table()
    assert f"\n\n{table}\n\n" in page, f"docs/environments.md should have this table:\n{table}"
