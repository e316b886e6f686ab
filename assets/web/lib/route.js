// The place in the page, kept in the address's fragment: `#/item/W-7k2m9x?worktree=…`.

import { queryString } from "./api.js";

/** @typedef {{view: string, id: string, query: Record<string, string>}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, view, id, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view: view || "inbox", id, query: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} id
 * @param {string | null} [worktree]
 */
export function itemHref(id, worktree) {
  return `#/item/${id}${queryString({ worktree })}`;
}

/** @param {string} id */
export function noteHref(id) {
  return `#/brain${queryString({ note: id })}`;
}

/**
 * Changes part of the query and shows the result, without a step in the history.
 * @param {Record<string, string | null>} changes
 */
export function setQuery(changes) {
  const path = location.hash.split("?")[0] || "#/";
  history.replaceState(null, "", path + queryString({ ...currentRoute().query, ...changes }));
  refresh();
}

/** Asks for the view to be loaded again. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}
