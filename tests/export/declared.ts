// Checked by tsc, never run: the code has the types that index.d.ts promises.

import type * as Declared from "../../kozmaca_env/export/js/index.js";
import * as answers from "../../kozmaca_env/export/js/src/answers.js";
import { actionText } from "../../kozmaca_env/export/js/src/cards.js";
import { GAMES } from "../../kozmaca_env/export/js/src/data.js";
import { KozmacaError } from "../../kozmaca_env/export/js/src/errors.js";
import { Hand } from "../../kozmaca_env/export/js/src/hand.js";
import { parseAction } from "../../kozmaca_env/export/js/src/notation.js";

export const written: typeof Declared = {
  ...answers,
  actionText,
  GAMES,
  KozmacaError,
  Hand,
  parseAction,
};
