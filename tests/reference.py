"""The rules, stated a second time: plain, slow, and sharing no code with the engine.

Cards and calls are action numbers. The caller supplies every deal, so there is no randomness.
"""

from itertools import combinations

PASS = 52
NAME_TRUMP = 66
SPADES = 3
FORCED_BID = 4

DEFAULTS = {
    "hands": 10,
    "target": 51,
    "tie": "share",
    "min_bid": 4,
    "all_pass": "redeal",
    "auction": "once",
    "no_trick_penalty": False,
    "max_deals": 200,
}


def suit_of(card):
    return card // 13


def rank_of(card):
    return card % 13


def of_suit(cards, suit):
    return [card for card in cards if suit_of(card) == suit]


def higher_than(cards, other):
    return [card for card in cards if rank_of(card) > rank_of(other)]


def winning_play(trick, trump):
    """The (seat, card) that takes a trick: the highest trump, or else the highest led."""
    trumps = [play for play in trick if suit_of(play[1]) == trump]
    followers = [play for play in trick if suit_of(play[1]) == suit_of(trick[0][1])]
    return max(trumps or followers, key=lambda play: rank_of(play[1]))


def legal_cards(held, trick, trump, may_lead_trumps):
    if not trick:
        others = [card for card in held if suit_of(card) != trump]
        return held if may_lead_trumps or not others else others
    led_suit = suit_of(trick[0][1])
    _, best = winning_play(trick, trump)
    followers = of_suit(held, led_suit)
    if followers:
        if suit_of(best) == led_suit:
            return higher_than(followers, best) or followers
        return followers
    trumps = of_suit(held, trump)
    if trumps:
        if suit_of(best) == trump:
            return higher_than(trumps, best) or trumps
        return trumps
    return held


def rules_of(game, **house_rules):
    trump_lead = "free" if game == "batak" else "after_broken"
    return {"game": game, "trump_lead": trump_lead, **DEFAULTS, **house_rules}


class Hand:
    """One deal, from the first call to the last trick."""

    def __init__(self, rules, deal, dealer):
        self.rules = rules
        self.dealer = dealer
        self.held = [sorted(cards) for cards in deal]
        self.turn = (dealer + 1) % 4
        self.calls = []
        self.plays = []
        self.trick = []
        self.tricks = [0, 0, 0, 0]
        self.bid = None
        self.declarer = None
        self.passed_out = False
        batak = rules["game"] == "batak"
        self.phase = "auction" if batak else "play"
        self.trump = None if batak else SPADES

    def trumps_broken(self):
        earlier = self.plays[: len(self.plays) - len(self.trick)]
        return any(suit_of(card) == self.trump for _, card in earlier)

    def legal_actions(self):
        if self.phase == "auction":
            bids = range(self.rules["min_bid"], 14)
            return [PASS] + [PASS + bid for bid in bids if self.bid is None or bid > self.bid]
        if self.phase == "trump":
            return [NAME_TRUMP + suit for suit in range(4)]
        if self.phase == "play":
            free = self.rules["trump_lead"] == "free" or self.trumps_broken()
            return list(legal_cards(self.held[self.turn], self.trick, self.trump, free))
        return []

    def play(self, action):
        assert action in self.legal_actions()
        if self.phase == "auction":
            self._call(action)
        elif self.phase == "trump":
            self.trump = action - NAME_TRUMP
            self.phase = "play"
        else:
            self._play_card(action)

    def _call(self, action):
        self.calls.append((self.turn, action))
        if action != PASS:
            self.bid, self.declarer = action - PASS, self.turn
        passed = {seat for seat, call in self.calls if call == PASS}
        if self.rules["auction"] == "once":
            finished = len(self.calls) == 4
        else:
            finished = len(passed) == (4 if self.bid is None else 3)
        if not finished:
            self.turn = (self.turn + 1) % 4
            while self.turn in passed:
                self.turn = (self.turn + 1) % 4
            return
        if self.bid is None:
            if self.rules["all_pass"] == "redeal":
                self.passed_out, self.phase, self.turn = True, "over", None
                return
            forced = {"first_speaker": (self.dealer + 1) % 4, "dealer": self.dealer}
            self.bid, self.declarer = FORCED_BID, forced[self.rules["all_pass"]]
        self.phase, self.turn = "trump", self.declarer

    def _play_card(self, card):
        self.held[self.turn].remove(card)
        self.trick.append((self.turn, card))
        self.plays.append((self.turn, card))
        self.turn = (self.turn + 1) % 4
        if len(self.trick) == 4:
            self.turn, _ = winning_play(self.trick, self.trump)
            self.tricks[self.turn] += 1
            self.trick = []
        if len(self.plays) == 52:
            self.phase, self.turn = "over", None

    def points(self):
        """Points so far: Koz Maça pays for each trick, Batak when the hand is over."""
        if self.rules["game"] == "kozmaca":
            return [self.tricks[seat] + self.tricks[(seat + 2) % 4] for seat in range(4)]
        if self.rules["game"] == "kozmaca_solo":
            return list(self.tricks)
        if self.phase != "over" or self.passed_out:
            return [0, 0, 0, 0]
        points = []
        for seat, tricks in enumerate(self.tricks):
            if seat == self.declarer:
                points.append(tricks if tricks >= self.bid else -self.bid)
            elif tricks == 0 and self.rules["no_trick_penalty"]:
                points.append(-self.bid)
            else:
                points.append(tricks)
        return points


class Match:
    """One hand, or hands to a result. Call `deal` whenever `hand` is None and it is not over."""

    def __init__(self, game, dealer, match=False, **house_rules):
        self.rules = rules_of(game, **house_rules)
        self.match = match
        self.dealer = dealer
        self.hand = None
        self.totals = [0, 0, 0, 0]
        self.hands_played = 0
        self.deals = 0
        self.is_over = False
        self.truncated = False

    def deal(self, deal):
        self.hand = Hand(self.rules, deal, self.dealer)
        self.deals += 1

    def scores(self):
        points = self.hand.points() if self.hand else [0, 0, 0, 0]
        return [total + more for total, more in zip(self.totals, points, strict=True)]

    def leaders(self):
        return [seat for seat in range(4) if self.totals[seat] == max(self.totals)]

    def play(self, action):
        self.hand.play(action)
        if self.hand.phase != "over":
            return
        self.totals = self.scores()
        passed_out, self.hand = self.hand.passed_out, None
        if not passed_out:
            self.hands_played += 1
            self.dealer = (self.dealer + 1) % 4
            self.is_over = self._is_decided()
        if not self.is_over and self.deals >= self.rules["max_deals"]:
            self.is_over = self.truncated = True

    def _is_decided(self):
        if not self.match:
            return True
        if self.rules["game"] == "batak":
            finished = max(self.totals) >= self.rules["target"]
        else:
            finished = self.hands_played >= self.rules["hands"]
        seats_a_side = 2 if self.rules["game"] == "kozmaca" else 1
        tied = len(self.leaders()) > seats_a_side
        return finished and not (tied and self.rules["tie"] == "play_on")


def replay(rules, deal, dealer, actions):
    """The hand after these actions, or None if one of them is illegal with this deal."""
    hand = Hand(rules, deal, dealer)
    for action in actions:
        if action not in hand.legal_actions():
            return None
        hand.play(action)
    return hand


def deals_that_fit(rules, deal, dealer, actions, seat):
    """Every deal that `seat` cannot tell from `deal` after these actions, by trying them all."""
    hand = replay(rules, deal, dealer, actions)
    others = [other for other in range(4) if other != seat]
    hidden = {card for other in others for card in hand.held[other]}
    fits = []
    for first in combinations(sorted(hidden), len(hand.held[others[0]])):
        for second in combinations(sorted(hidden - set(first)), len(hand.held[others[1]])):
            third = hidden - set(first) - set(second)
            guess = [sorted(cards) for cards in deal]
            for other, held in zip(others, (first, second, third), strict=True):
                guess[other] = sorted([*held, *(card for by, card in hand.plays if by == other)])
            if replay(rules, guess, dealer, actions):
                fits.append(tuple(map(tuple, guess)))
    return fits
