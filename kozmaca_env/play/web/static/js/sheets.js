// The table's small dialogs: the last trick and the settings.

import { choice, h } from "./dom.js";
import { playedCard } from "./felt.js";
import { SPEEDS, prefs, remember } from "./prefs.js";
import { LANGUAGES, seatName, subject, t } from "./words.js";

export function lastTrickSheet(match) {
  if (!match.position.last_trick) return null;
  const { plays, winner } = match.position.last_trick;
  const cards = plays.map(([seat, card]) =>
    h(seat === winner ? "figure.wins" : "figure", playedCard(match, seat, card),
      h("figcaption", seatName(match, seat))));
  return [t.lastTrick, h("div.trick-row", cards), h("p", t.takes(subject(match, winner)))];
}

export function settingsSheet(redraw) {
  const set = (name) => (value) => {
    remember({ [name]: value });
    redraw();
  };
  return [t.settings,
    choice("speed", t.speed, Object.keys(SPEEDS).map((speed) => [speed, t.speeds[speed]]),
      prefs.speed, set("speed")),
    choice("language", t.language, LANGUAGES, prefs.language, set("language")),
    choice("deck", t.deck, [[false, t.decks[0]], [true, t.decks[1]]], prefs.fourColours,
      set("fourColours"))];
}
