from hashlib import shake_128

import numpy as np

from kozmaca_env import action_text
from kozmaca_env.arena.deals import evaluation_deals
from kozmaca_env.arena.duplicate import arena_series
from kozmaca_env.core.batch import Batch
from kozmaca_env.games.rules import Rules


def test_the_documented_recipe_gives_the_deals_without_numpy():
    deals, dealers = evaluation_deals("kozmaca-benchmark/1", range(1990, 2000))
    for number, deal, dealer in zip(range(1990, 2000), deals.tolist(), dealers, strict=True):
        keys = shake_128(f"kozmaca-benchmark/1/{number}".encode()).digest(416)
        pack = sorted(range(52), key=lambda c: int.from_bytes(keys[8 * c : 8 * c + 8], "little"))
        assert deal == [sorted(pack[13 * seat : 13 * seat + 13]) for seat in range(4)]
        assert dealer == number % 4


def test_the_first_benchmark_deal_never_changes():
    (deal,), _ = evaluation_deals("kozmaca-benchmark/1", range(1))
    assert " ".join(map(action_text, deal[0])) == "2C 4C JC 5D 8D 9D 2H 7H 9H 2S 3S 5S AS"


def test_every_card_goes_to_every_seat_equally_often():
    deals, _ = evaluation_deals("any", range(8000))
    counts = np.array([np.bincount(deals[:, seat].ravel(), minlength=52) for seat in range(4)])
    assert (counts.sum(axis=0) == 8000).all()
    assert np.abs(counts - 2000).max() < 160  # four standard deviations


def test_the_engine_deals_other_cards_from_the_same_seed():
    deals, _ = evaluation_deals(arena_series(7), range(2000))
    trained_on = Batch(Rules.of("kozmaca"), 2000, seed=7).rows["held"]
    assert not np.isin((1 << deals).sum(axis=2), trained_on).any()
