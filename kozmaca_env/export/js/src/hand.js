// One hand with all its cards, for an app that runs the table itself.

import { actionText, NONE, round, SEAT_LIST, SEATS } from "./cards.js";
import { flag, withCleanKeys } from "./checks.js";
import { invalid, KozmacaError } from "./errors.js";
import { foul } from "./illegal.js";
import { parseAction, parseActions } from "./notation.js";
import { generator, seedOf } from "./random.js";
import { checkOnTurn, dealtCards, seatNumber, standingOf } from "./request.js";
import { rulesOf } from "./rules.js";
import { handPoints, totals, winners } from "./scoring.js";
import { DECK_OF, highest, members, setOf } from "./sets.js";
import { Table } from "./table.js";

/** @import { Action, HandOptions, MoveRequest } from "../index.js" */

const OPTIONS = [
  "game",
  "rules",
  "match",
  "scores",
  "hands_played",
  "dealer",
  "deal",
  "actions",
  "seed",
];

/** @param {number} value */
const unlessNone = (value) => (value === NONE ? null : value);

/** @param {number} ranks @param {() => number} random */
function shuffled(ranks, random) {
  const pack = members(DECK_OF[ranks]);
  const drawn = () => pack.splice(Math.floor(random() * pack.length), 1)[0];
  return SEAT_LIST.map(() => setOf(Array.from({ length: ranks }, drawn)));
}

/** @param {unknown} deal @param {number} ranks */
function dealSets(deal, ranks) {
  if (!Array.isArray(deal) || deal.length !== SEATS) {
    throw invalid(`a deal must be ${SEATS} lists of ${ranks} cards, one for each seat`);
  }
  const sets = Array.from(deal, (cards, seat) => dealtCards(`seat ${seat}`, cards, ranks));
  sets.forEach((cards, seat) => {
    const other = sets.findIndex((others) => others & cards);
    if (other === seat) return;
    const card = actionText(highest(cards & sets[other]));
    throw invalid(`${card} is dealt twice, to seats ${other} and ${seat}`);
  });
  return sets;
}

export class Hand {
  #table;
  #dealt;
  #nextSeed;
  /** The deals before this one, passed-out ones included. */
  #deals;
  /** @type {number[]} */
  #actions = [];

  /** @param {HandOptions} options */
  constructor(options = {}) {
    const given = withCleanKeys("the options", options, OPTIONS);
    const rules = rulesOf(given.game, given.rules);
    let standing = standingOf(rules, given);
    if (flag("match", given.match ?? standing !== null))
      standing ??= standingOf(rules, { hands_played: 0 });
    else if (standing)
      throw invalid("scores and hands_played are a match's standing, but match is false");

    const random = generator(seedOf(given.seed));
    this.#nextSeed = random() * 2 ** 53;
    const drawnDealer = Math.floor(random() * SEATS);
    this.#dealt =
      (given.deal ?? null) === null
        ? shuffled(rules.ranks, random)
        : dealSets(given.deal, rules.ranks);
    this.#table = new Table(
      rules,
      seatNumber("dealer", given.dealer ?? drawnDealer),
      this.#dealt,
      standing,
    );
    this.#deals = standing?.handsPlayed ?? 0;
    for (const action of parseActions(given.actions ?? [], rules.declaring)) this.play(action);
  }

  get phase() {
    return this.#table.phase;
  }
  get dealer() {
    return this.#table.dealer;
  }
  get turn() {
    return unlessNone(this.#table.turn);
  }
  get player() {
    return unlessNone(this.#table.player);
  }
  get dummy() {
    return unlessNone(this.#table.dummy);
  }
  get trump() {
    return unlessNone(this.#table.trump);
  }
  get declarer() {
    return unlessNone(this.#table.declarer);
  }
  get bid() {
    return this.#table.bid;
  }
  get bids() {
    return this.#table.bids.map(unlessNone);
  }
  get actions() {
    return [...this.#actions];
  }
  get calls() {
    return this.#table.calls.map((call) => ({ ...call }));
  }
  get plays() {
    return this.#table.plays.map((play) => ({ ...play }));
  }
  get trick() {
    const { plays } = this;
    return plays.slice(plays.length - (plays.length % SEATS));
  }
  get tricks() {
    return [...this.#table.tricks];
  }
  get points() {
    return handPoints(this.#table);
  }
  get scores() {
    return totals(this.#table);
  }
  get winners() {
    return winners(this.#table);
  }

  /** @param {number} seat */
  cards(seat) {
    return members(this.#table.held[seatNumber("seat", seat)]);
  }

  legalActions() {
    return this.#table.legalActions();
  }

  /** @param {Action} action */
  whyIllegal(action) {
    return foul(this.#table, parseAction(action));
  }

  /** @param {Action} action */
  play(action) {
    const number = parseAction(action);
    const refusal = foul(this.#table, number);
    if (refusal) throw new KozmacaError("illegal_action", refusal.detail, { rule: refusal.rule });
    this.#table.apply(number);
    this.#actions.push(number);
  }

  /** @param {number} [seat] @returns {MoveRequest} */
  request(seat) {
    const table = this.#table;
    if (seat === undefined) checkOnTurn(table, table.turn);
    const observer = seatNumber("seat", seat ?? table.turn);
    const open = table.dummy === NONE ? {} : { dummy_cards: members(this.#dealt[table.dummy]) };
    return { ...this.#public(), seat: observer, cards: members(this.#dealt[observer]), ...open };
  }

  /** @param {HandOptions["deal"]} [deal] */
  next(deal) {
    const { rules, standing, dealer, plays, phase } = this.#table;
    if (phase !== "over") throw invalid("the hand is not over, so there is no next one yet");
    if (this.winners.length || this.#deals + 1 >= rules.max_deals) return null;
    const played = plays.length ? 1 : 0; // after four passes the same dealer deals again
    const next = new Hand({
      ...this.#public(),
      ...(standing && { scores: this.scores, hands_played: standing.handsPlayed + played }),
      dealer: round(dealer + played),
      actions: [],
      deal,
      seed: this.#nextSeed,
    });
    next.#deals = this.#deals + 1;
    return next;
  }

  toJSON() {
    return { ...this.#public(), deal: this.#dealt.map(members) };
  }

  /** What every seat knows. */
  #public() {
    const { rules, standing, dealer } = this.#table;
    const match = standing && { scores: [...standing.totals], hands_played: standing.handsPlayed };
    return { game: rules.game, rules: { ...rules.given }, dealer, actions: this.actions, ...match };
  }
}
