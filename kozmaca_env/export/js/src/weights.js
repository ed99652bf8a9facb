// Reading a bot's weights. The Python package's export/weights.py describes the file.

import { NETWORK, WEIGHTS } from "./data.js";
import { KozmacaError } from "./errors.js";
import { layerOf } from "./layer.js";

/** @import { HouseRules, Reader } from "../index.js" */
/** @import { Network } from "./network.js" */
/** @import { Memory } from "./slots.js" */
/**
 * @typedef {object} About
 * @property {number} version
 * @property {number} features
 * @property {Memory} memory
 * @property {number} temperature At 0 it plays its best choice.
 * @property {number} call_temperature The most, for calls.
 * @property {number} haste Its liking for high cards that may win.
 * @property {HouseRules} trained_under The rules of play that never varied in its training.
 * @property {{ network: string, name: string, inputs: number, outputs: number }[]} layers
 */
/** @typedef {About & { policy: Network, belief?: Network }} Bot */

/** @type {Map<URL, Promise<Bot>>} */
const loaded = new Map();

/** @param {URL} url @returns {Promise<ArrayBuffer | Uint8Array>} */
async function fromDiskOrWeb(url) {
  if (url.protocol === "file:" && "process" in globalThis) {
    const files = "node:fs/promises"; // in a variable, so that bundlers leave it alone
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return response.arrayBuffer();
}

/** What one unit of a float16's fraction is worth, by its sign and exponent. */
const UNITS = Float64Array.from({ length: 64 }, (_, top) => {
  return (top & 32 ? -1 : 1) * 2 ** (Math.max(top & 31, 1) - 25);
});

/** Float16 numbers from all their high bytes and then all their low ones. @param {Uint8Array} bytes */
function fromHalves(bytes) {
  const numbers = new Float32Array(bytes.length / 2);
  for (let n = 0; n < numbers.length; n++) {
    const high = bytes[n];
    const fraction = ((high & 3) << 8) | bytes[numbers.length + n];
    numbers[n] = UNITS[high >> 2] * (high & 0x7c ? fraction + 1024 : fraction);
  }
  return numbers;
}

/** @param {ArrayBuffer | Uint8Array} file @returns {Promise<Bot>} */
async function unpack(file) {
  const stream = new Blob([new Uint8Array(file)])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"));
  const inflated = await new Response(stream).arrayBuffer().catch(() => {
    throw new Error("the file is cut short, or is not a weights file");
  });
  const bytes = new Uint8Array(inflated);
  const lineEnd = bytes.indexOf("\n".charCodeAt(0));
  /** @type {About} */
  const about = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)));
  if (about.version !== NETWORK.weights_version) {
    throw new Error(
      `the file has version ${about.version}; use it with the module exported with it`,
    );
  }
  const numbers = fromHalves(bytes.subarray(lineEnd + 1));
  /** @type {Record<string, Network>} */
  const networks = {};
  let at = 0;
  for (const { network, name, inputs, outputs } of about.layers) {
    networks[network] ??= {};
    networks[network][name] = layerOf(inputs, outputs, numbers.subarray(at));
    at += (inputs + 1) * outputs;
  }
  return { ...about, policy: networks.policy, belief: networks.belief };
}

/** Read once, unless that fails. @param {string} game @param {string} name @param {Reader} read */
export function loadBot(game, name, read = fromDiskOrWeb) {
  const url = WEIGHTS[game][name];
  const bot =
    loaded.get(url) ??
    Promise.resolve(new URL(url))
      .then(read)
      .then(unpack)
      .catch((error) => {
        loaded.delete(url);
        const message = `cannot load bot ${name} from ${url.href.slice(0, 300)}: ${error?.message ?? error}`;
        throw new KozmacaError("unusable_file", message, { bot: name, game });
      });
  loaded.set(url, bot);
  return bot;
}
