// The table as it stands: seats, trick, scoreboard and contract. Play and review both draw on it.

import { PASS, SUIT_ORDER, cardFace, sorted, suitMark, suitOf } from "./cards.js";
import { h, refresh } from "./dom.js";
import {
  SEATS, YOU, actionChip, actionName, handName, score, seatName, sides, t, tricksOf,
} from "./words.js";

// Where each seat lies from the middle. Seats count counterclockwise from the bottom.
const TOWARDS = [[0, 1], [1, 0], [0, -1], [-1, 0]];
const towards = (seat) => TOWARDS[seat].map((unit) => `${unit * 220}%`).join(" ");
const motion = (ms) => (matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : ms);

/** A card on the table in front of the seat that played it. */
export function playedCard(match, seat, card) {
  const label = `${seatName(match, seat)}: ${actionName(card)}`;
  return h(`div.played.from${seat}`,
    { role: "img", "aria-label": label, "data-card": card, "--tilt": `${(card * 5) % 9 - 4}deg` },
    cardFace(card));
}

function calls(position, seat) {
  const made = position.calls.filter(([caller]) => caller === seat).map(([, call]) => call);
  return made.length > 0 && h("span.calls", made.map((call) => h("span", call === PASS ? t.pass : call - PASS)));
}

function plate(match, position, seat) {
  const taken = position.tricks[seat];
  const count = position.declarer === seat ? `${taken}/${position.bid}` : taken;
  // The calls stay in view until the first trick is taken.
  const showCalls = match.game === "batak" && !position.last_trick;
  return h("div.plate",
    position.dealer === seat && h("abbr.dealer", { title: t.dealer }, "D"),
    h("b", seatName(match, seat)),
    showCalls ? calls(position, seat) : h("span.taken", { title: t.tricksTaken(taken) }, count));
}

function backs(count) {
  return h("div.backs", { role: "img", "aria-label": t.cardsHeld(count), "--n": count },
    Array.from({ length: count }, (_, i) => h("i", { "--i": i })));
}

function openCards(cards) {
  const suits = SUIT_ORDER.map((suit) => sorted(cards).filter((card) => suitOf(card) === suit));
  return h("div.open", suits.map((held) => held.length > 0 && h("div", held.map(actionChip))));
}

function scoreboard(match, position) {
  const column = (side) =>
    h("div.side", h("span", side.name), h("b", score(position.scores[side.seat])),
      match.partnership && h("small", t.tricksTaken(tricksOf(side, position.tricks))));
  return [
    h("h2", handName(match, position.hand),
      match.rules.target !== undefined && h("span", t.toTarget(match.rules.target))),
    h("div.sides", sides(match).map(column)),
  ];
}

function progress({ bid, declarer, tricks }) {
  const needed = bid - tricks[declarer];
  if (needed <= 0) return t.made;
  return needed > 13 - tricks.reduce((a, b) => a + b) ? t.down : t.needs(needed);
}

function contract(match, position) {
  const { trump, declarer, bid } = position;
  const holder = declarer !== null && `${seatName(match, declarer)} ${bid}`;
  if (trump === null) return h("div", h("h2", t.bidding), h("b", holder || "…"));
  const broken = match.rules.trump_lead === "after_broken" &&
    h("small", ` ${position.trumps_broken ? t.broken : t.notBroken}`);
  const auction = position.calls.map(([seat, call]) =>
    `${seatName(match, seat)}\u00a0${call === PASS ? t.pass.toLowerCase() : call - PASS}`);
  return [
    h("span.trump", suitMark(trump)),
    h("div",
      h("h2", holder ? `${t.trumps}: ${t.suits[trump]}` : t.trumps, holder && broken),
      h("b", holder ? `${t.contract}: ${holder}` : t.suits[trump]),
      holder && h("span.needs", progress(position)),
      !holder && broken),
    holder && h("small.auction", auction.join(" · ")),
  ];
}

export class Felt {
  constructor() {
    this.scoreboard = h("section.scoreboard");
    this.contract = h("section.contract");
    this.seats = SEATS.map((seat) => h(`div.seat.seat${seat}`));
    this.trick = h("div.trick");
    this.overlay = h("div.overlay");
    this.tray = h("div.tray");
    this.root = h("main.felt", this.scoreboard, this.contract, this.seats, this.trick,
      this.overlay, this.tray);
  }

  /** With `resting`, the trick that has just been taken still lies on the table. */
  draw(match, position, resting) {
    refresh(this.scoreboard, scoreboard(match, position));
    refresh(this.contract, contract(match, position));
    for (const seat of SEATS) {
      const open = position.open?.[seat];
      refresh(this.seats[seat], plate(match, position, seat),
        seat !== YOU && (open ? openCards(open) : backs(position.counts[seat])));
      this.seats[seat].classList.toggle("on-turn", !resting && position.turn === seat);
    }
    const { plays, winner } = resting ? position.last_trick : { plays: position.trick };
    this.drawTrick(match, plays, winner);
  }

  drawTrick(match, plays, winner) {
    const lying = new Set([...this.trick.children].map((card) => Number(card.dataset.card)));
    refresh(this.trick, plays.map(([seat, card]) => playedCard(match, seat, card)));
    plays.forEach(([seat, card], i) => {
      const element = this.trick.children[i];
      element.classList.toggle("wins", seat === winner);
      if (lying.has(card) || i < plays.length - 1) return;
      element.animate([{ translate: towards(seat), opacity: 0, offset: 0 }],
        { duration: motion(230), easing: "ease-out" });
    });
  }

  /** Slide the trick over to the seat that took it. */
  async gather(winner) {
    const slides = [...this.trick.children].map((card) =>
      card.animate([{ translate: towards(winner), opacity: 0, scale: 0.6 }],
        { duration: motion(280), easing: "ease-in", fill: "forwards" }).finished);
    await Promise.allSettled(slides);
    refresh(this.trick);
  }
}
