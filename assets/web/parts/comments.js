// The changes that a person asks for, and the agent's answers.

import { h } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { button, chip, field } from "./controls.js";
import { attempt, openForm, send, toast } from "./dialog.js";

/** @import { Comment } from "../lib/types.js" */

/** @param {{slug: string, reopened: boolean}} requested */
export function announceRequest({ slug, reopened }) {
  toast(
    reopened
      ? `Reopened ${slug}, for an agent to take up`
      : `${slug} cannot go on until its agent has answered`,
  );
}

/**
 * @param {string} id
 * @param {string} place Such as `src/a.py:12`.
 * @param {string} code The line.
 */
export function commentOnLine(id, place, code) {
  const fields = [
    h("pre.quoted", {}, code),
    field("What should change?", h("textarea", { name: "text", rows: 4, required: true })),
    h("p.guide", {}, "It goes to the agent. An item that has closed is reopened."),
  ];
  openForm(`Comment on ${place}`, "Send", fields, async ({ text }) => {
    announceRequest(await send({ action: "object", id, text: `${place}: ${text}` }));
  });
}

/**
 * @param {string} id
 * @param {Comment[]} comments
 */
export function commentList(id, comments) {
  if (comments.length === 0) return null;
  /** @param {Comment} comment */
  const withdraw = (comment) => attempt({ action: "withdraw", id, entry: comment.id }, null);
  const rows = comments.map((comment) =>
    h(
      "li.objection",
      { "data-key": comment.id },
      h(
        "div.chips",
        {},
        h("strong", {}, `${comment.by} asked for a change`),
        ago(comment.at),
        comment.is_open && chip("waits for the agent", "warn", "clock"),
        comment.is_open && button("Withdraw", () => withdraw(comment), { style: "quiet small" }),
      ),
      h("p", {}, comment.text),
      comment.answer &&
        h("p.answer", {}, h("strong", {}, `${comment.answer.by}: `), comment.answer.text),
    ),
  );
  return h("ul.comments", {}, rows);
}
