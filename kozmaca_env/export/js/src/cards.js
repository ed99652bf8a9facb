// The numbering of cards and calls, and their canonical text.

import { ACTION_TEXTS, RANK_NAMES, SUIT_NAMES } from "./data.js";
import { shown, unreadable } from "./errors.js";

export const SEATS = 4;
export const SUITS = 4;
export const RANKS = 13;
export const CARDS = 52;
export const SPADES = 3;
export const PASS = 52; // a bid of n tricks is PASS + n
export const NAME_TRUMP = 66; // naming suit s as trumps is NAME_TRUMP + s
export const NIL = 70; // a bid of 0 tricks
export const ACTIONS = 71;
export const NONE = -1; // no seat, suit or card
export const EVERY_SEAT = 0b1111;

/** @param {number} start @param {number} end */
export const range = (start, end) => Array.from({ length: end - start }, (_, n) => start + n);

export const SEAT_LIST = range(0, SEATS);

/** A seat or a suit, counted round. Unlike `% 4` it is never negative. @param {number} count */
export const round = (count) => count & 3;

/** @param {number} card */
export const suitOf = (card) => Math.floor(card / RANKS);

/** @param {number} tricks */
export const bidAction = (tricks) => (tricks ? PASS + tricks : NIL);

/** The tricks that an action bids, or null if it is no bid. @param {number} action */
export function tricksBid(action) {
  if (action === NIL) return 0;
  return PASS < action && action < NAME_TRUMP ? action - PASS : null;
}

/** @param {number} action */
export function actionText(action) {
  if (Number.isInteger(action) && action in ACTION_TEXTS) return ACTION_TEXTS[action];
  throw unreadable(`${shown(action)} is not an action: actions run from 0 to ${ACTIONS - 1}`);
}

/** @param {number} card */
export const cardName = (card) => `${RANK_NAMES[card % RANKS]} of ${SUIT_NAMES[suitOf(card)]}`;
