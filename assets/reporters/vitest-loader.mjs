// The module hook that `vitest.cjs` registers.

import vitest from "./vitest.cjs";

/** @param {string} url @param {object} context @param {Function} next */
export async function load(url, context, next) {
  return vitest.exposeClass(url, await next(url, context));
}
