"""The tables on the environments' page are current."""

from pathlib import Path

from kozmaca_env import env
from kozmaca_env.encoding.layout import layout, state_layout
from kozmaca_env.envs.registry import ENV_IDS

DOCS = Path(__file__).parents[2] / "docs"


def sizes_table():
    lines = ["| `game` | id | actions | observation | state |", "|---|---|--:|--:|--:|"]
    for game, env_id in ENV_IDS.items():
        table = env(game, observation="flat")
        sizes = (
            table.action_space("player_0").n,
            *table.observation_space("player_0").shape,
            *table.state_space.shape,
        )
        lines.append(f"| `{game}` | `{env_id}` | {' | '.join(map(str, sizes))} |")
    return "\n".join(lines)


def layout_table(fields):
    lines = ["| field | start | size | range | meaning |", "|---|--:|--:|---|---|"]
    for name, start, size, low, high, meaning in fields:
        lines.append(f"| `{name}` | {start} | {size} | {low:g} to {high:g} | {meaning} |")
    return "\n".join(lines)


def generated_tables():
    shared = layout("kozmaca")
    return sizes_table(), layout_table(shared), layout_table(layout("batak")[len(shared) :])


def test_the_generated_tables_are_current():
    page = (DOCS / "environments.md").read_text("utf-8")
    for table in generated_tables():
        assert f"\n\n{table}\n\n" in page, f"docs/environments.md should have this table:\n{table}"


def test_the_state_shares_the_observations_fields_from_208_on():
    for game in ENV_IDS:
        shared = [field for field in layout(game) if field.start >= 208]
        assert list(state_layout(game)[1:]) == shared
