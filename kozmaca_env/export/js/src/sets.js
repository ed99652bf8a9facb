// A set of cards is a BigInt with a bit for each: a Number's bit operators stop at 32.

import { CARDS, RANKS, range, SUITS, suitOf } from "./cards.js";

export const DECK = (1n << BigInt(CARDS)) - 1n;
export const BIT = range(0, CARDS).map((card) => 1n << BigInt(card));

/** @param {number[]} cards */
export const setOf = (cards) => cards.reduce((set, card) => set | BIT[card], 0n);

export const SUIT_SET = range(0, SUITS).map((n) => setOf(range(n * RANKS, (n + 1) * RANKS)));
/** By card, the higher cards of its suit. */
export const ABOVE = BIT.map((bit, card) => SUIT_SET[suitOf(card)] & -(bit << 1n));
/** By card, the lower cards of its suit. */
export const BELOW = BIT.map((bit, card) => SUIT_SET[suitOf(card)] & (bit - 1n));
/** By the number of ranks that are dealt, the cards that are. */
export const DECK_OF = range(0, RANKS + 1).map((ranks) =>
  setOf(range(0, CARDS).filter((card) => card % RANKS >= RANKS - ranks)),
);

const WORD = 2 ** 32; // a Number holds a set exactly, and is read as two words

/** @param {bigint} set @param {number} card */
export const has = (set, card) => (set & BIT[card]) !== 0n;

/** @param {bigint} set */
export function size(set) {
  const number = Number(set);
  let count = 0;
  for (let low = number | 0; low; low &= low - 1) count++;
  for (let high = (number / WORD) | 0; high; high &= high - 1) count++;
  return count;
}

/** The highest member, or -1 for the empty set. @param {bigint} set */
export function highest(set) {
  const number = Number(set);
  return number < WORD ? 31 - Math.clz32(number) : 63 - Math.clz32(number / WORD);
}

/** The members, highest first. @param {bigint} set */
export function fromTop(set) {
  const cards = [];
  for (let rest = set; rest; rest ^= BIT[cards[cards.length - 1]]) cards.push(highest(rest));
  return cards;
}

/** The members, lowest first. @param {bigint} set */
export const members = (set) => fromTop(set).reverse();
