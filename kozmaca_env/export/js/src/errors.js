/** A refusal, with the move API's `error` as its `code`. */
export class KozmacaError extends Error {
  /** @param {ErrorCode} code @param {string} message @param {Record<string, unknown>} fields */
  constructor(code, message, fields = {}) {
    super(message);
    this.name = "KozmacaError";
    this.code = code;
    this.fields = fields;
  }

  /** The move API's body, which also survives `postMessage`. */
  toJSON() {
    const named = Object.keys(this.fields).length ? { fields: this.fields } : {};
    return { error: this.code, detail: this.message, ...named };
  }
}

/** @import { ErrorCode } from "../index.js" */

/** @param {string} message @param {Record<string, unknown>} [fields] */
export const invalid = (message, fields) => new KozmacaError("invalid_request", message, fields);

/** @param {string} message */
export const unreadable = (message) => new KozmacaError("unreadable_action", message);

/** A value, short enough to quote in a message. @param {unknown} value */
export function shown(value) {
  if (typeof value === "string")
    return `'${value.length > 60 ? `${value.slice(0, 57)}...` : value}'`;
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return typeof value === "object" && value ? "an object" : String(value).slice(0, 60);
}
