// Points for a hand, and the end of a match.

import { NONE, RANKS, SEAT_LIST } from "./cards.js";
import { SCORING } from "./data.js";

/** @import { Table } from "./table.js" */

/** The seat and its partner, if it has one. @param {Table} table @param {number} seat */
const sideOf = (table, seat) => (table.rules.partnership ? [seat & 1, (seat & 1) + 2] : [seat]);

/** @param {Table} table @param {number} seat */
export const sideTricks = (table, seat) =>
  sideOf(table, seat).reduce((sum, each) => sum + table.tricks[each], 0);

/** @param {number} bid @param {number} tricks @param {number} overtrickLimit */
export function declaredPoints(bid, tricks, overtrickLimit) {
  const overtricks = tricks - bid;
  if (!bid) return overtricks ? -SCORING.nil_points : SCORING.nil_points;
  const failed = overtricks < 0 || overtricks >= (overtrickLimit || Infinity);
  return failed ? -SCORING.declared_trick * bid : SCORING.declared_trick * bid + overtricks;
}

/** @param {Table} table @param {number} seat */
function pointsOfDeclarations(table, seat) {
  const bids = sideOf(table, seat).map((each) => table.bids[each]);
  if (bids.includes(NONE)) return 0;
  const bid = bids.reduce((sum, each) => sum + each);
  return declaredPoints(bid, sideTricks(table, seat), table.rules.overtrick_limit);
}

/** Each seat's points if the hand ended with the tricks taken so far. @param {Table} table */
export function handPoints(table) {
  const { rules, declarer, bid } = table;
  return SEAT_LIST.map((seat) => {
    if (rules.declaring) return pointsOfDeclarations(table, seat);
    const tricks = sideTricks(table, seat);
    if (declarer === NONE) return tricks;
    if (sideOf(table, declarer).includes(seat)) return tricks >= bid ? tricks : -bid;
    return rules.no_trick_penalty && !tricks ? -bid : tricks;
  });
}

/** Each seat's total. Without bids a trick is paid at once. @param {Table} table */
export function totals(table) {
  const paid = table.phase === "over" || !(table.rules.bidding || table.rules.declaring);
  const before = table.standing?.totals ?? [0, 0, 0, 0];
  return handPoints(table).map((points, seat) => before[seat] + (paid ? points : 0));
}

/** The seats that have won, or none if this hand has not decided the game. @param {Table} table */
export function winners(table) {
  const { rules, standing, declarer } = table;
  if (table.phase !== "over" || !table.plays.length) return [];
  if (rules.slam_wins && table.bid === RANKS && sideTricks(table, declarer) === RANKS) {
    return sideOf(table, declarer);
  }
  const scores = totals(table);
  const best = Math.max(...scores);
  const leaders = SEAT_LIST.filter((seat) => scores[seat] === best);
  if (!standing) return leaders;
  if (rules.tie === "play_on" && leaders.length > sideOf(table, 0).length) return [];
  const ended = rules.hands ? standing.handsPlayed + 1 >= rules.hands : best >= rules.target;
  return ended ? leaders : [];
}
