// Talks to the server. Every address is relative, so each request carries the token in its path.

/** @import { Gate } from "./types.js" */

/** The server said no, or could not be reached. */
export class Refusal extends Error {
  /** @param {{error: {code: string, message: string, hint?: string}, gate?: Gate}} answer */
  constructor({ error, gate }) {
    super(error.message);
    this.code = error.code;
    this.hint = error.hint;
    this.gate = gate;
  }
}

/**
 * A query string without the empty values, with its `?`.
 * @param {Record<string, string | null | undefined>} parameters
 */
export function queryString(parameters) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value) query.set(name, value);
  }
  return query.size > 0 ? `?${query}` : "";
}

/**
 * @param {string} path
 * @param {Record<string, string | null | undefined>} [parameters]
 */
export function get(path, parameters = {}) {
  return request(`api/${path}${queryString(parameters)}`, {});
}

/**
 * Does something, in the named worktree or else the server's own.
 * @param {{action: string} & Record<string, unknown>} action
 * @param {string | null} [worktree]
 */
export function post(action, worktree) {
  return request(`api/actions${queryString({ worktree })}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(action),
  }).finally(() => dispatchEvent(new Event("acted")));
}

/**
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function request(address, options) {
  const answer = await fetch(address, options)
    .then((response) => response.json())
    .catch(() => ({
      error: {
        code: "offline",
        message: "the server does not answer",
        hint: "run `sprag serve` and open the address that it prints",
      },
    }));
  if (!answer.success) throw new Refusal(answer);
  return answer;
}
