// The networks' forward pass. One set of weights reads every suit. Each block pools the suits into
// a context (the first suit apart, the other three summed) and hands the context back to each suit.

import { RANKS } from "./cards.js";
import { INPUTS, NETWORK } from "./data.js";

/** @import { Inputs } from "./features.js" */
/** @typedef {{ inputs: number, outputs: number, weight: Float32Array, bias: Float32Array }} Layer */
/** @typedef {Record<string, Layer>} Network */

// A layer's inputs that are not zero, and where their weights start.
let live = new Float32Array();
let starts = new Int32Array();

/**
 * A layer's outputs. Its weights lie input by input, so that the many zero inputs cost nothing.
 * @param {Layer} layer @param {Float32Array} values Any beyond the layer's inputs are ignored.
 */
function through({ inputs, outputs, weight, bias }, values) {
  const out = bias.slice();
  if (live.length < inputs + 3)
    [live, starts] = [new Float32Array(inputs + 3), new Int32Array(inputs + 3)];
  let count = 0;
  for (let input = 0; input < inputs; input++) {
    if (!values[input]) continue;
    live[count] = values[input];
    starts[count++] = input * outputs;
  }
  live.fill(0, count, count + 3);
  starts.fill(0, count, count + 3);
  // Four inputs a pass: reading and writing `out` costs more than the products.
  for (let at = 0; at < count; at += 4) {
    const a = live[at];
    const b = live[at + 1];
    const c = live[at + 2];
    const d = live[at + 3];
    const p = starts[at];
    const q = starts[at + 1];
    const r = starts[at + 2];
    const s = starts[at + 3];
    for (let n = 0; n < outputs; n++) {
      out[n] += a * weight[p + n] + b * weight[q + n] + c * weight[r + n] + d * weight[s + n];
    }
  }
  return out;
}

/** Adds in place. @param {Float32Array} out @param {Float32Array} values @param {number} from */
function add(out, values, from = 0) {
  for (let n = 0; n < out.length; n++) out[n] += values[from + n];
  return out;
}

/** In place. @param {Float32Array} values */
function relu(values) {
  for (let n = 0; n < values.length; n++) if (values[n] < 0) values[n] = 0;
  return values;
}

/** @param {Network} network @param {Inputs} inputs */
function body(network, inputs) {
  const width = network.suit.outputs;
  const common = through(network.common, inputs.common);
  const suits = inputs.suits.map((suit) => relu(add(through(network.suit, suit), common)));
  const context = common.subarray(width);
  const pooled = new Float32Array(2 * width + context.length);
  for (let block = 0; `pool${block}` in network; block++) {
    /** @param {string} name @param {Float32Array} values */
    const layer = (name, values) => through(network[name + block], values);
    pooled.set(suits[0]);
    for (let n = 0; n < width; n++) {
      pooled[width + n] = (suits[1][n] + suits[2][n] + suits[3][n]) * NETWORK.side_suit_scale;
    }
    pooled.set(context, 2 * width);
    add(context, layer("think", relu(layer("pool", pooled))));
    const shared = layer("share", relu(context.slice()));
    suits.forEach((suit, place) => {
      add(suit, layer("write", relu(add(layer("read", suit), shared, place ? width : 0))));
    });
  }
  return { suits, context: relu(context) };
}

/**
 * Write into the inputs how far the belief network moves the other seats' chances of each card.
 * @param {Network} belief @param {Inputs} inputs
 */
export function addBeliefs(belief, inputs) {
  const { largest_belief_logit: largest, belief_scale: scale } = NETWORK;
  body(belief, inputs).suits.forEach((hidden, place) => {
    const out = inputs.suits[place];
    const fitted = out.subarray(INPUTS.suit.holds + RANKS);
    const odds = through(belief.holders, hidden).map(
      (logit, n) => Math.exp(Math.max(-largest, Math.min(logit, largest))) * fitted[n],
    );
    odds.forEach((mine, n) => {
      const slot = n % RANKS;
      const everyone = odds[slot] + odds[RANKS + slot] + odds[2 * RANKS + slot] + 1e-20;
      out[INPUTS.suit_2.believed + n] = scale * (mine / everyone - fitted[n]);
    });
  });
}

/** A logit for each action slot. @param {Network} policy @param {Inputs} inputs */
export function logits(policy, inputs) {
  const { suits, context } = body(policy, inputs);
  const cards = suits.flatMap((suit) => [...through(policy.cards, suit)]);
  return [...cards, ...through(policy.calls, context)];
}
