// Koz Maça and Batak: the rules and the trained bots. index.d.ts describes each name.

export { legalActions, move, points, preload, whyIllegal } from "./src/answers.js";
export { actionText } from "./src/cards.js";
export { GAMES } from "./src/data.js";
export { KozmacaError } from "./src/errors.js";
export { Hand } from "./src/hand.js";
export { parseAction } from "./src/notation.js";
