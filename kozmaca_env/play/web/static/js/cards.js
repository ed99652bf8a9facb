// The numbering of actions, and the drawing of cards.

import { h, svg } from "./dom.js";

export const PASS = 52;
export const NAME_TRUMP = 66;
const NIL = 70;
export const HEARTS = 2;
export const SPADES = 3;
export const suitOf = (card) => Math.floor(card / 13);
export const rankOf = (card) => card % 13;
export const namesTrump = (action) => action >= NAME_TRUMP && action < NIL;
export const bidAction = (tricks) => (tricks ? PASS + tricks : NIL);
export const tricksBid = (action) => (action === NIL ? 0 : action - PASS);

const INDEX = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"];
const COURT = { 9: "jack", 10: "queen", 11: "king" };
const ACE = 12;

/** Suits as they are held, black and red in turn. */
export const SUIT_ORDER = [3, 2, 0, 1];

export function sorted(cards) {
  const place = (card) => 13 * SUIT_ORDER.indexOf(suitOf(card)) - rankOf(card);
  return [...cards].sort((a, b) => place(a) - place(b));
}

// Pips of the two to the ten: the heights of those in the side columns, then in the middle.
const PIPS = [
  [[], [32, 108]],
  [[], [32, 70, 108]],
  [[32, 108], []],
  [[32, 108], [70]],
  [[32, 70, 108], []],
  [[32, 70, 108], [51]],
  [[32, 70, 108], [51, 89]],
  [[28, 56, 84, 112], [70]],
  [[28, 56, 84, 112], [42, 98]],
];

function pip(suit, x, y, size) {
  const turn = y > 70 ? 180 : 0;
  return svg("use", {
    href: `#suit${suit}`,
    transform: `translate(${x} ${y}) rotate(${turn}) scale(${size / 20}) translate(-10 -10)`,
  });
}

const bothEnds = (draw) => [draw(), svg("g", { transform: "rotate(180 50 70)" }, draw())];

function middle(suit, rank) {
  if (rank === ACE) return pip(suit, 50, 70, 48);
  if (rank in COURT) {
    return [
      svg("rect", { class: "frame", x: 26, y: 11, width: 48, height: 118, rx: 3 }),
      bothEnds(() => svg("use", { href: `#${COURT[rank]}` })),
      svg("rect", { class: "sash", x: 26, y: 68, width: 48, height: 4 }),
    ];
  }
  const [sides, centre] = PIPS[rank];
  return [
    sides.map((y) => [pip(suit, 36, y, 18), pip(suit, 64, y, 18)]),
    centre.map((y) => pip(suit, 50, y, 18)),
  ];
}

export function cardFace(card) {
  const [suit, rank] = [suitOf(card), rankOf(card)];
  const squeeze = INDEX[rank] === "10" ? { textLength: 22, lengthAdjust: "spacingAndGlyphs" } : {};
  const corner = () => [svg("text", { x: 14, y: 25, ...squeeze }, INDEX[rank]), pip(suit, 14, 39, 17)];
  return svg("svg", { class: `face suit${suit}`, viewBox: "0 0 100 140", "aria-hidden": "true" },
    bothEnds(corner), middle(suit, rank));
}

export function suitMark(suit) {
  return svg("svg", { class: `mark suit${suit}`, viewBox: "0 0 20 20", "aria-hidden": "true" },
    svg("use", { href: `#suit${suit}` }));
}

/** A card small enough to sit in a line of text. */
export function cardChip(card, label) {
  return h(`span.chip.suit${suitOf(card)}`, { role: "img", "aria-label": label, "data-card": card },
    INDEX[rankOf(card)], suitMark(suitOf(card)));
}
