// The lobby's controls for a match's length and house rules, drawn from the game's spec.

import { choice, h } from "./dom.js";
import { LENGTH, changedRules } from "./game.js";
import { rulesName } from "./help.js";
import { presetName, ruleName, ruleValue, t, variant } from "./words.js";

const SHORT_MATCH = 5;
const USUAL_MATCH = 10;
const MOST_IN_A_STRIP = 6;

const allows = ({ values, low, high, default: usual }, value) =>
  value === usual || (values.length ? values.includes(value) : Number.isInteger(value) && low <= value && value <= high);

/** The game's own rules, with those of `wanted` that it has and allows. */
export function soundRules(spec, wanted) {
  const kept = spec.house_rules.filter((rule) => allows(rule, wanted?.[rule.name]));
  return { ...spec.defaults, ...Object.fromEntries(kept.map(({ name }) => [name, wanted[name]])) };
}

/** The rules to start a match with. A count of hands ends it in place of a target. */
export const rulesToSend = ({ spec, rules }) =>
  Object.fromEntries(spec.house_rules
    .filter(({ name, default: usual }) => rules[name] !== usual && !(name === "target" && rules.hands))
    .map(({ name }) => [name, rules[name]]));

/** The first rule whose box holds something that the game does not allow. */
export function badRule(setup) {
  const sent = rulesToSend(setup);
  return setup.spec.house_rules.find((rule) => rule.name in sent && !allows(rule, sent[rule.name]));
}

function control({ rules }, rule, onchange) {
  const { name, values } = rule;
  const options = values.map((value) => [value, ruleValue(rule, value)]);
  if (values.length > MOST_IN_A_STRIP) {
    return h("label.number", h("b", ruleName(rule)),
      h("select", { id: `rule-${name}`, name, onchange: ({ target }) => onchange({ [name]: values[target.selectedIndex] }) },
        options.map(([value, label]) => h("option", { value: String(value), selected: value === rules[name] }, label))));
  }
  if (values.length) return choice(name, ruleName(rule), options, rules[name], (value) => onchange({ [name]: value }));
  // Nothing is redrawn while you type, which would take the button from under a click that ends it.
  const oninput = ({ target }) => (rules[name] = target.valueAsNumber);
  return h("label.number", h("b", ruleName(rule)),
    h("input", { id: `rule-${name}`, type: "number", name, min: rule.low, max: rule.high,
      value: Number.isNaN(rules[name]) ? "" : rules[name], oninput }));
}

/** `onchange` is given the rules that change. */
export function lengthForm(setup, onchange) {
  const { spec, rules } = setup;
  const [hands, target] = LENGTH.map((name) => spec.house_rules.find((rule) => rule.name === name));
  const counts = new Set([SHORT_MATCH, hands?.default ?? USUAL_MATCH, rules.hands ?? SHORT_MATCH]);
  const options = [...counts].sort((a, b) => a - b).map((n) => [n, t.hands(n)]);
  if (hands?.default === null) options.unshift([null, t.onPoints]);
  return [
    hands && choice("hands", t.length, options, rules.hands, (n) => onchange({ hands: n })),
    target && !rules.hands && control(setup, target, onchange),
  ];
}

/** The contents of the fold. A preset changes what it sets, and no more. */
export function houseRulesForm(setup, onchange) {
  const { spec } = setup;
  const changed = changedRules(setup);
  const listed = spec.house_rules.filter(({ name }) => !LENGTH.includes(name));
  const button = (id, label, rules) => h("button", { type: "button", id, onclick: () => onchange(rules) }, label);
  return [
    h("summary", { id: "house-rules" }, t.houseRules, changed.length > 0 && h("small", rulesName(setup))),
    h("div.presets",
      spec.presets.filter((preset) => !variant(preset))
        .map((preset) => button(`preset-${preset.name}`, presetName(preset), preset.rules)),
      button("standard", t.standardRules, Object.fromEntries(listed.map((rule) => [rule.name, rule.default])))),
    // The limit on deals is a safeguard, shown only when a rules file has changed it.
    listed.filter((rule) => rule.name !== "max_deals" || changed.includes(rule))
      .map((rule) => control(setup, rule, onchange)),
  ];
}
