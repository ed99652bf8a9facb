"""The table in a terminal."""

import re
from pathlib import Path

from kozmaca_env.base.cards import CARDS, PASS, SUIT_NAMES
from kozmaca_env.base.errors import BadFile, IllegalAction, KozmacaError
from kozmaca_env.core.view import View
from kozmaca_env.play.catalogue import Catalogue
from kozmaca_env.play.session import YOU, Match, taken_tricks
from kozmaca_env.play.store import Store
from kozmaca_env.play.transcript import candidate_lines, figures_text, move_text, moves_text, title
from kozmaca_env.render.text import holding_text
from kozmaca_env.storage.files import write_atomic
from kozmaca_env.storage.record import record_text

HELP = """\
Type a card (QS, 10h, maça kızı), a call (pass, 5) or trumps (hearts, kupa). Or:
  hint        the bot's candidates
  last        the last trick
  score       tricks and totals
  save FILE   write the record of the finished hands
  quit        leave; the match is kept"""

_MOST_HINTS = 5
# The engine speaks of a seat, and here that seat is the reader.
_TO_YOU = {r"^seat 0\b": "You", r"\bit does\b": "you do", r"\bits\b": "your", r"\bit\b": "you"}


class Terminal:
    def __init__(self, match_id: str, match: Match, catalogue: Catalogue, store: Store) -> None:
        self._id, self._match, self._catalogue = match_id, match, catalogue
        self._store: Store | None = store
        self._rules = rules = match.game.rules
        self._names = ("You", "Right", "Partner" if rules.partnership else "Across", "Left")
        self._sides = ("Us", "Them") if rules.partnership else self._names

    def run(self) -> None:
        """Play to the end of the match, or until `quit`, Ctrl-C or the end of input."""
        print(f"{title(self._rules)}, against {self._match.bot}. Type help for the commands.")
        try:
            while True:
                self._play_deal()
                if self._match.game.is_over:
                    break
                self._match.next_deal()
        except (EOFError, KeyboardInterrupt):
            kept = " Carry on with: kozmaca play --terminal --resume" if self._store else ""
            print(f"\nGoodbye.{kept}")
            return
        print(f"\n{self._result()}")
        self._offer_record()

    def _play_deal(self) -> None:
        match, game = self._match, self._match.game
        if not match.paused:
            view = match.view()
            print(f"\nHand {view.hands_played + 1}. Dealer: {self._names[view.dealer]}.")
        while not match.paused:
            if match.turn == YOU:
                self._save()
                self._your_move()
                self._save()
            else:
                game.play(match.bot_move(self._catalogue.bot(match.bot, self._rules.game)))
            self._tell_move(match.view())
        self._save()
        self._summary(match.view())

    def _save(self) -> None:
        try:
            if self._store:
                self._store._write(self._id, self._match)
        except BadFile as error:
            self._store = None
            print(f"This match will not be kept: {error}")

    def _your_move(self) -> None:
        view = self._match.view()
        print(f"\nYour cards: {holding_text(view.cards)}")
        if view.phase == "play":
            print(f"{self._contract(view)} On the table: {self._on_table(view)}.")
        while True:
            typed = input(self._prompt(view)).strip()
            try:
                if typed and not self._command(typed, view):
                    self._match.play(typed)
                    return
            except IllegalAction as foul:
                print(f"{_to_you(str(foul))}.")
            except KozmacaError as mistake:
                print(mistake)

    def _prompt(self, view: View) -> str:
        legal = view.legal_actions()
        if view.phase == "trump":
            return f"Name trumps ({', '.join(SUIT_NAMES)}): "
        if view.phase == "auction":
            bids = [action - PASS for action in legal if action != PASS]
            span = f"{bids[0]} to {bids[-1]}" if len(bids) > 1 else "".join(map(str, bids))
            return f"Your call (pass{f', or {span}' if bids else ''}): "
        return f"Your card ({' '.join(map(move_text, reversed(legal)))}): "

    def _command(self, typed: str, view: View) -> bool:
        """Carry out a command, or say that this is none."""
        word, _, rest = typed.partition(" ")
        match word.lower():
            case "help" | "?":
                print(HELP)
            case "hint":
                coach = self._catalogue.coach(self._match.bot)
                candidates = self._match.hint(self._catalogue.bot(coach, self._rules.game))
                print(f"{coach} suggests:", *candidate_lines(candidates[:_MOST_HINTS]), sep="\n")
            case "last":
                print(self._last_trick(view) or "No trick has been taken yet.")
            case "score":
                print(f"Tricks: {figures_text(self._names, view.tricks)}")
                print(f"Totals: {figures_text(self._sides, view.scores)}")
            case "save":
                self._write_record(rest)
            case "quit" | "exit":
                raise EOFError
            case _:
                return False
        return True

    def _write_record(self, name: str) -> None:
        name = name.strip().strip("\"'")
        if not name:
            raise KozmacaError("name a file, as in: save match.json")
        try:
            path = Path(name).expanduser()
            taken = path.exists()
        except (OSError, RuntimeError) as error:
            raise KozmacaError(f"cannot write {name}: {error}") from None
        if taken:
            raise KozmacaError(f"{path} exists already; name another file")
        write_atomic(path, record_text(self._match.record()))
        print(f"Saved. See it with: kozmaca replay {name}")

    def _offer_record(self) -> None:
        while True:
            try:
                name = input("File for the record (Enter for none): ")
                if name.strip():
                    self._write_record(name)
                return
            except KozmacaError as error:
                print(error)
            except (EOFError, KeyboardInterrupt):
                print()
                return

    def _tell_move(self, view: View) -> None:
        if view.actions[-1] < CARDS:
            if not view.trick:
                print(self._last_trick(view))
        elif view.trump is None:
            print(f"  {moves_text(view.calls[-1:], self._names)}")
        else:
            print(self._contract(view))

    def _on_table(self, view: View) -> str:
        return moves_text(view.trick, self._names) or "nothing, you lead"

    def _last_trick(self, view: View) -> str:
        taken = taken_tricks(view)
        if not taken:
            return ""
        plays, winner = taken[-1]
        return (
            f"Trick {len(taken)}: {moves_text(plays, self._names)}. Won by {self._names[winner]}."
        )

    def _contract(self, view: View) -> str:
        assert view.trump is not None
        unbroken = self._rules.trump_lead == "after_broken" and not view.trumps_broken
        trumps = f"Trumps: {SUIT_NAMES[view.trump]}{' (not broken)' * unbroken}."
        if view.declarer is None:
            return trumps
        needed = view.bid - view.tricks[view.declarer]
        progress = f"{needed} more needed" if needed > 0 else "made"
        return f"{trumps} Contract: {self._names[view.declarer]} {view.bid}, {progress}."

    def _summary(self, view: View) -> None:
        deal = self._match.finished_deal(self._match.deals_seen)
        if deal.passed_out:
            print("All four passed, so nothing is scored.")
            return
        print(f"\nHand {deal.hands_before + 1} is over.")
        if view.declarer is not None:
            outcome = "made it" if view.tricks[view.declarer] >= view.bid else "went down"
            print(f"  {self._names[view.declarer]} played for {view.bid} and {outcome}.")
        print(f"  Tricks: {figures_text(self._names, deal.hand.tricks)}")
        print(f"  Points: {figures_text(self._sides, deal.hand.points, '+')}")
        print(f"  Totals: {figures_text(self._sides, deal.totals)}")

    def _result(self) -> str:
        game = self._match.game
        winners = [name for seat, name in enumerate(self._sides) if seat in game.winners]
        if not winners:
            return f"The match stops at its limit of {self._rules.max_deals} deals."
        if len(winners) > 1:
            return f"A shared win: {' and '.join(winners)}."
        subject = {"You": "You win", "Us": "We win", "Them": "They win"}
        return f"{subject.get(winners[0], f'{winners[0]} wins')} the match."


def _to_you(message: str) -> str:
    for pattern, replacement in _TO_YOU.items():
        message = re.sub(pattern, replacement, message)
    return message
