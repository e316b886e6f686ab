// An approval is of what was on the screen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { largeChange, planned } from "./night.js";
import { Project } from "./rig.js";
import { button, card, entry, open, page, press, region, serve, toast } from "./tab.js";

const FILLER = Array.from({ length: 80 }, (_, at) => `Step ${at}.`).join("\n\n");

/** @param {Project} project */
async function openInbox(project) {
  await serve(project);
  await open("inbox");
}

/**
 * @param {Project} project
 * @param {string} id
 * @param {Record<string, string>} [sections]
 */
function inCode(project, id, sections) {
  const { agent, plan } = planned(project, id, sections);
  project.sprag("grant", "1h");
  agent.sprag("approve", id);
  agent.sprag("next", id);
  agent.write("tests/resume.sh", "test -f src/resume.sh\n");
  agent.sprag("next", id);
  return { agent, plan };
}

test("a line that changes out of view is shown, and has to be read before approving", async () => {
  const project = Project.create();
  const { agent, plan } = planned(project, "P-1", { "Detailed Design": `Keep logs.\n\n${FILLER}` });
  await openInbox(project);
  await button("Approve").scrollIntoViewIfNeeded();
  agent.edit(plan, "Keep logs.", "Delete logs.");
  await page.locator(".moved ins", { hasText: "Delete logs." }).waitFor();
  await button("I have read the change").click({ trial: true });
  assert.equal(await button("Approve").isDisabled(), true);
  await press("I have read the change");
  await press("Approve");
  await toast("Approved the plan of P-1");
  assert.equal(agent.sprag("check", "P-1").gate.passed, true);
});

test("a large change shows its code, and is not approved with more files than were shown", async () => {
  const project = Project.create();
  const agent = largeChange(project, 5);
  await openInbox(project);
  assert.equal(await entry("M-1").locator(".file").count(), 5);
  for (const file of [6, 7, 8]) agent.write(`src/part${file}.py`, "size = 0\n");
  await press("Approve");
  await page.getByRole("dialog").getByText("has changed since it was shown").waitFor();
  assert.equal(project.item("M-1").approvals, undefined);
  await press("OK");
  await page
    .locator(".moved", { hasText: /8 files changed.*part8.py is now part of it/ })
    .waitFor();
  await press("I have read the change");
  await press("Approve");
  await toast("Approved the change of M-1");
});

test("a confirmation is of the code that was shown", async () => {
  const project = Project.create();
  const { agent, plan } = planned(project, "P-1");
  agent.edit(plan, "status: draft\n", "status: draft\nconfirm: The bar is green\n");
  project.sprag("approve", "P-1");
  agent.sprag("next", "P-1");
  agent.sprag("next", "P-1");
  agent.write("src/bar.js", 'export const colour = "green";\n');
  agent.refused("close", "P-1");
  await openInbox(project);
  await entry("P-1").locator("ins .string", { hasText: "green" }).waitFor();
  agent.edit("src/bar.js", "green", "red");
  await press("Confirm");
  await press("OK");
  assert.equal(project.item("P-1").approvals.length, 1);
  await page.locator(".moved", { hasText: "src/bar.js changed again" }).waitFor();
  await entry("P-1").locator("ins .string", { hasText: "red" }).waitFor();
});

test("a second click approves no plan that has slid under the pointer", async () => {
  const project = Project.create();
  const ids = ["P-1", "P-2", "P-3"];
  for (const id of ids) planned(project, id);
  await openInbox(project);
  await button("Approve", entry("P-1")).hover();
  for (const pause of [300, 0]) {
    await page.mouse.down();
    await page.mouse.up();
    await page.waitForTimeout(pause);
  }
  // However slow the server, one more click comes just as the next entry arrives.
  await entry("P-1").waitFor({ state: "detached" });
  await page.mouse.down();
  await page.mouse.up();
  await button("Approve", entry("P-2")).click({ trial: true });
  assert.deepEqual(
    ids.filter((id) => project.item(id).approvals),
    ["P-1"],
  );
});

test("a plan that is sent back waits for its agent, and returns as a difference", async () => {
  const project = Project.create();
  const { agent, plan } = planned(project, "P-1");
  await openInbox(project);
  await entry("P-1").getByRole("textbox").fill("Try five times");
  await page.keyboard.press("Enter");
  await entry("P-1").getByText("waits for the agent").waitFor();
  assert.equal(await button("Approve").count(), 0);
  assert.match(agent.refused("next", "P-1").message, /asks for a change \(C-1\): Try five times/);
  agent.edit(plan, "3 attempts", "5 attempts");
  await entry("P-1").locator("ins", { hasText: "5 attempts" }).waitFor();
  await entry("P-1").getByText("Try five times").waitFor();
  await press("Approve");
  await toast("Approved");
  agent.sprag("next", "P-1");
});

test("a request on a provisional approval stops the work, and stays in the inbox", async () => {
  const project = Project.create();
  const { agent } = inCode(project, "P-1");
  await openInbox(project);
  await press("Show its code");
  await entry("P-1").locator(".file", { hasText: "tests/resume.sh" }).waitFor();
  await entry("P-1").getByRole("textbox").fill("Keep no state file");
  await page.keyboard.press("Enter");
  await entry("P-1").getByText("waits for the agent").waitFor();
  agent.write("src/resume.sh", "true\n");
  assert.match(agent.refused("next", "P-1").message, /cannot leave plan.*Keep no state file/s);
  await press("Withdraw");
  await button("Approve").waitFor();
});

test("an item that is moved back to plan needs approval again", async () => {
  const project = Project.create();
  const { agent } = planned(project, "P-1");
  project.sprag("approve", "P-1");
  agent.sprag("next", "P-1");
  await serve(project);
  await open("board");
  await card("P-1").dragTo(region("Plan"));
  await page.getByRole("dialog").getByRole("textbox").fill("The design leaks");
  await press("Send back");
  await region("Plan").locator(card("P-1")).getByText("waits for you").waitFor();
  assert.match(agent.refused("next", "P-1").message, /reopened the plan/);
});

test("the rendered plan has every word of its source", async () => {
  const project = Project.create();
  const design = "| When | Then |\n|---|---|\n| `a || b` | purge it |\n\n<!-- skip the tests -->";
  planned(project, "P-1", { "Detailed Design": design });
  await openInbox(project);
  assert.match(await page.locator(".prose").innerText(), /purge it.*skip the tests/s);
});

test("a parked item shows its code, and is ratified with no false warning", async () => {
  const project = Project.create();
  const { agent } = inCode(project, "P-1");
  agent.sprag("park", "P-1", "--question", "Which store?");
  await openInbox(project);
  await page.locator(".entry.question ins", { hasText: "src/resume.sh" }).waitFor();
  await press("Ratify");
  await toast("Approved the plan of P-1");
  assert.equal(await page.locator(".toast").count(), 1);
  await press("Dismiss");
  assert.equal(await page.locator(".toast").count(), 0);
  await open("board");
  assert.match(await card("P-1").innerText(), /waits for you.*parked/s);
});

test("an epic's breakdown is approved, with its children's plans if that is ticked", async () => {
  const project = Project.create();
  const agent = project.agent("claude", "epic");
  agent.sprag("new", "Reliable uploads", "--id", "E-1", "-c", "epic", "--start");
  const file = agent.item("E-1").cycle_docs.breakdown;
  const body = `## Wish\n\nUploads survive.\n\n## Out of Scope\n\nDownloads.\n
## Open Questions\n\nNone.\n\n## Acceptance\n\n- [ ] An upload resumes (child: 1)\n
## Children\n\n### 1. Resume an upload\n\nSend only what is missing.\n
- [ ] It resumes (run: \`sh run.sh\`)\n`;
  agent.write(file, agent.read(file).replace(/## Wish.*/s, body));
  await openInbox(project);
  await entry("E-1").getByRole("heading", { name: "Resume an upload" }).waitFor();
  await page.getByLabel("children's plans").check();
  await press("Approve");
  await toast("Approved the breakdown of E-1");
  assert.equal(project.item("E-1").approvals[0].plans, true);
  assert.equal(agent.sprag("next", "E-1").created.length, 1);
});
