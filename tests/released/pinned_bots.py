"""The moves and candidates by which the first release's trained bots are held."""

import warnings

from kozmaca_env import Game, load_bot, read_rules

TABLES = [("kozmaca", None), ("kozmaca_solo", None), ("batak", None), ("batak", "turkish")]
CASES = [
    {"level": level, "game": game, "rules": rules}
    for level in ("easy", "normal", "hard", "expert")
    for game, rules in TABLES
]


def play(level, game, rules, pin=""):
    """Hands with the bot in all four seats, and its candidates at every ninth move."""
    house_rules = read_rules(rules) if rules else {}
    bot, hands, candidates = load_bot(level + pin, game, seed=11), [], []
    with warnings.catch_warnings(action="ignore"):  # of rules that it was not trained under
        for seed in range(1 if level == "expert" else 3):
            table = Game(game, seed=seed, **house_rules)
            # Expert makes only the first move. After that, which deals it keeps hangs on the last
            # bits of its network's answers, and those differ between processors.
            while not table.is_over and not (level == "expert" and table.actions):
                view = table.view(table.turn)
                if seed == 0 and len(table.actions) % 9 == 0:
                    candidates.append([_figures(each) for each in bot.candidates(view)[:3]])
                table.play(bot.act(view))
            hands.append(list(table.actions))
    return {"version": bot.version, "hands": hands, "candidates": candidates}


def _figures(candidate):
    points = candidate.expected_points
    return [candidate.action, round(candidate.probability, 5), points and round(points, 5)]
