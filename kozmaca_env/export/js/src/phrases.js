// What one or two words mean as a card or call.

import { bidAction, NAME_TRUMP, RANKS, range, SUITS } from "./cards.js";

/** @import { Word } from "./data.js" */

/** Turkish initials: S is sinek, K is karo or kupa. @type {Record<string, number[]>} */
const INITIALS = { s: [0, 3], k: [1, 2] };
const [TEN, ACE] = [8, 12];

/** @param {Word[]} words */
const bothOrders = (words) => (words.length === 2 ? [words, [words[1], words[0]]] : []);

/** The card that a rank and a suit make, in either order. @param {Word[]} words */
export function cardOf(words) {
  for (const [{ rank }, { suit }] of bothOrders(words)) {
    if (rank !== undefined && suit !== undefined) return RANKS * suit + rank;
  }
  return undefined;
}

/** A call made with its keyword: "bid 5", "5 el", "koz kupa". @param {Word[]} words */
export function spokenCall(words) {
  for (const [{ text }, other] of bothOrders(words)) {
    if (text === "bid" && other.number !== undefined) return bidAction(other.number);
    const namesTrumps = text === "trump" || (text === "koz" && other.text !== "s");
    if (namesTrumps && other.suit !== undefined) return NAME_TRUMP + other.suit;
  }
  return undefined;
}

/** The naming of trumps by the suit alone. @param {Word} word */
export const bareTrumps = ({ suit, text }) =>
  suit === undefined || text === "s" ? undefined : NAME_TRUMP + suit;

/** @param {Word[]} words */
export function oneAction(words) {
  if (words.length !== 1) return cardOf(words) ?? spokenCall(words);
  const [word] = words;
  return word.number === undefined ? (bareTrumps(word) ?? word.action) : bidAction(word.number);
}

/** What words that are no one action could have meant. @param {Word[]} words */
export function guesses(words) {
  const rest = words.filter(({ text }) => text !== "koz" && text !== "trump");
  const found = [];
  if (rest.length === 1) {
    const [{ rank, text }] = rest;
    if (words.length === 1 && rank !== undefined) {
      found.push(...range(0, SUITS).map((suit) => RANKS * suit + rank));
    }
    found.push(...(INITIALS[text] ?? []).map((suit) => NAME_TRUMP + suit));
  } else {
    for (const [{ rank, text }, { suit, text: other }] of bothOrders(words)) {
      if (rank !== undefined && other === "k")
        found.push(...INITIALS.k.map((n) => RANKS * n + rank));
      // An ace, or a ten that lost its 0.
      if (text === "1" && suit !== undefined) found.push(RANKS * suit + ACE, RANKS * suit + TEN);
    }
  }
  return [...new Set(found)].sort((a, b) => a - b);
}
