"""How quickly the bots answer, on one core: python tests/benchmarks/bots.py"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from kozmaca_env import Game, load_bot
from kozmaca_env.games.rules import GAMES

BATCH = 1024


def positions(name, hands):
    """Every move of hard's own games, forced ones included."""
    bot, views = load_bot("hard", name), []
    for seed in range(hands):
        game = Game(name, seed=seed)
        while not game.is_over:
            views.append(game.view(game.turn))
            game.play(bot.act(views[-1]))
    return views


def milliseconds(work, items):
    work(items[0])
    times = []
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times)


def main():
    print("| game | hard, one view | hard, batches of 1,024 | expert, mean | expert, longest |")
    print("|---|--:|--:|--:|--:|")
    for name in GAMES:
        views, hard = positions(name, 20), load_bot("hard", name)
        single = milliseconds(hard.act, views)
        batch = milliseconds(hard.act_many, [views[:BATCH]] * 20)
        search = milliseconds(load_bot("expert", name, seed=0).act, views[:260])
        print(
            f"| `{name}` | {single.mean():.2f} ms | {1000 * BATCH / np.median(batch):,.0f} a second"
            f" | {search.mean():.0f} ms | {search.max():.0f} ms |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
