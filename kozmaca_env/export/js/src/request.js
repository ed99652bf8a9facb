// Reading the move API's request.

import { actionText, SEAT_LIST, SEATS } from "./cards.js";
import { wholeNumber, withCleanKeys } from "./checks.js";
import { invalid, KozmacaError, shown } from "./errors.js";
import { parseActions, parseCards } from "./notation.js";
import { seedOf } from "./random.js";
import { replay } from "./replay.js";
import { rulesOf } from "./rules.js";
import { DECK_OF, highest, setOf, size } from "./sets.js";
import { Table } from "./table.js";

/** @import { Rules } from "./rules.js" */

const REQUIRED = ["seat", "dealer", "cards"];
const OPTIONAL = [
  "game",
  "bot",
  "actions",
  "dummy_cards",
  "rules",
  "scores",
  "hands_played",
  "seed",
];

/** @param {string} name @param {unknown} seat */
export const seatNumber = (name, seat) => wholeNumber(name, seat, 0, SEATS - 1);

/** @param {unknown} request */
export function readRequest(request) {
  const asked = withCleanKeys("the request", request, [...REQUIRED, ...OPTIONAL]);
  const missing = REQUIRED.find((key) => !(key in asked));
  if (missing) throw invalid(`the request: ${missing} is missing`);
  const { bot = "hard", actions = [] } = asked;
  if (typeof bot !== "string") throw invalid(`bot must be a name, not ${shown(bot)}`);
  const [seat, dealer] = [seatNumber("seat", asked.seat), seatNumber("dealer", asked.dealer)];
  const [seed, rules] = [seedOf(asked.seed), rulesOf(asked.game, asked.rules)];

  const cards = dealtCards(`seat ${seat}`, asked.cards, rules.ranks);
  const held = SEAT_LIST.map((each) => (each === seat ? cards : 0n));
  const view = new Table(rules, dealer, held, standingOf(rules, asked));
  const made = parseActions(actions, rules.declaring);
  replay(view, seat, made, distinctCards("the dummy", asked.dummy_cards ?? []));
  return { view, seat, bot, seed };
}

/** @param {Table} view @param {number} seat */
export function checkOnTurn({ phase, turn }, seat) {
  if (phase === "over") {
    throw new KozmacaError("not_on_turn", "the deal is over, so there is no move to make");
  }
  if (turn !== seat) {
    throw new KozmacaError("not_on_turn", `seat ${seat} is not on turn: seat ${turn} is`, { turn });
  }
}

/** The match's standing, if any of it is given. @param {Rules} rules @param {Record<string, unknown>} asked */
export function standingOf(rules, asked) {
  if ((asked.scores ?? asked.hands_played ?? null) === null) return null;
  const handsPlayed = wholeNumber("hands_played", asked.hands_played ?? 0, 0, rules.max_deals - 1);
  const scores = asked.scores ?? [0, 0, 0, 0];
  if (!Array.isArray(scores) || scores.length !== SEATS) {
    throw invalid(`scores must be a list of ${SEATS} totals, not ${shown(scores)}`);
  }
  const totals = Array.from(scores, (total) => wholeNumber("a score", total, ...rules.scores));
  if (rules.partnership && totals.some((total, seat) => total !== totals[seat ^ 2])) {
    throw invalid(`partners must both show their team's score, not [${totals.join(", ")}]`);
  }
  return { totals, handsPlayed };
}

/** @param {string} owner @param {unknown} cards */
function distinctCards(owner, cards) {
  const listed = parseCards(cards);
  const twice = listed.find((card, place) => listed.includes(card, place + 1));
  if (twice !== undefined) throw invalid(`${owner} is dealt ${actionText(twice)} twice`);
  return setOf(listed);
}

/** One seat's cards as dealt. @param {string} owner @param {unknown} cards @param {number} ranks */
export function dealtCards(owner, cards, ranks) {
  const held = distinctCards(owner, cards);
  if (size(held) !== ranks)
    throw invalid(`${owner} must be dealt ${ranks} cards, not ${size(held)}`);
  const stray = held & ~DECK_OF[ranks];
  if (!stray) return held;
  const card = actionText(highest(stray));
  throw invalid(`${owner} is dealt ${card}, but the deck has only the top ${ranks} ranks`);
}
