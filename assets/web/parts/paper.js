// A document: rendered, as its source, or as the change since it was last approved.

import { h, prose } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { refresh } from "../lib/route.js";

/** @import { Children } from "../lib/dom.js" */
/** @import { DiffLine, Paper } from "../lib/types.js" */

/** @type {Map<string, string>} The way that the reader chose to see each document. */
const chosenWays = new Map();

/**
 * @param {Paper} paper
 * @param {...Children} controls
 */
export function paperView(paper, ...controls) {
  /** @type {Record<string, () => Element>} */
  const ways = {
    ...(paper.changes && { Changes: () => diffView(paper.changes ?? []) }),
    Rendered: () => prose(paper.html),
    Source: () => h("pre.source", {}, paper.source),
  };
  const wanted = chosenWays.get(paper.path) ?? "";
  const chosen = wanted in ways ? wanted : Object.keys(ways)[0];
  const switches = Object.keys(ways).map((way) => {
    const onclick = () => {
      chosenWays.set(paper.path, way);
      refresh();
    };
    return h("button", { type: "button", "aria-pressed": String(way === chosen), onclick }, way);
  });
  const path = h("span.path", { title: paper.path }, paper.path);
  return h(
    "div.paper",
    { "data-key": paper.path },
    h("div.paper-bar", {}, path, h("div.switch", {}, switches), ...controls),
    paper.terms.length > 0 &&
      h(
        "ul.terms",
        { "aria-label": "Terms" },
        paper.terms.map((term) => h("li", {}, term)),
      ),
    ways[chosen](),
  );
}

/** @param {DiffLine[]} lines */
function diffView(lines) {
  const rows = lines.map(({ change, parts, skipped }) => {
    if (skipped) return h("div.skipped", {}, `${counted(skipped, "line")} unchanged`);
    const tag = { added: "ins", removed: "del", kept: "div" }[change];
    return h(
      tag,
      {},
      parts.map(([isChanged, text]) => (isChanged ? h("mark", {}, text) : text)),
    );
  });
  return h("div.diff", {}, rows);
}
