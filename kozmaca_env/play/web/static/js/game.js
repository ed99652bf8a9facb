// Questions about a game. The page knows no game by name: it asks the spec and the house rules.
//
// A `setup` is anything with a `spec` and its `rules`: a match, or what the lobby's form holds.
// `rules` has a value for every house rule, and `spec.house_rules` lists those that can be chosen.

export const YOU = 0;
export const PARTNER = 2;
export const SEATS = [0, 1, 2, 3];
export const ALL_TRICKS = 13;

export const inPairs = ({ spec }) => spec.sides[YOU] === spec.sides[PARTNER];
export const hasPhase = ({ spec }, phase) => spec.phases.includes(phase);
export const hasDummy = (setup) => hasPhase(setup, "dummy") && setup.rules.dummy === "open";

/** The seats that score together with this one. */
export const sideOf = ({ spec }, seat) => SEATS.filter((s) => spec.sides[s] === spec.sides[seat]);

export const sideTricks = (setup, seat, tricks) =>
  sideOf(setup, seat).reduce((sum, each) => sum + tricks[each], 0);

/** The house rules that say how long a match is. Presets aside, they are chosen apart. */
export const LENGTH = ["hands", "target"];

/** The rules other than the match's length that differ from `usual`, by default the game's own. */
export const changedRules = ({ spec, rules }, usual = spec.defaults) =>
  spec.house_rules.filter(({ name }) => !LENGTH.includes(name) && rules[name] !== usual[name]);

/** The shipped preset whose rules of play all hold, if there is one. */
export function presetOf({ spec, rules }) {
  const holds = (preset) => spec.house_rules.every(({ name, changes_play: changesPlay }) =>
    !changesPlay || !(name in preset.rules) || rules[name] === preset.rules[name]);
  return spec.presets.find(holds);
}
