"""Koz Maça, each for itself: spades are trumps, and a trick is a point."""

from kozmaca_env.games.house_rules import HANDS, MAX_DEALS, RANKS, TIE, TRUMP_LEAD, UNDER_RUFF
from kozmaca_env.games.spec import ALONE, GameSpec, Phase, Scoring

SPEC = GameSpec(
    name="kozmaca_solo",
    env_id="kozmaca/KozMacaSolo-v0",
    title={"en": "Solo Koz Maça", "tr": "Tekli Koz Maça"},
    sides=ALONE,
    phases=(Phase.PLAY,),
    scoring=Scoring.TRICKS,
    house_rules=(HANDS, TIE, TRUMP_LEAD, UNDER_RUFF, RANKS, MAX_DEALS),
    first_layout=True,
)
