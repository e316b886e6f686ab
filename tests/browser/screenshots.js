// Photographs every view of the sample project: `node tests/browser/screenshots.js FOLDER`.

import { launch } from "./rig.js";
import { sampleProject } from "./sample.js";

const VIEWS = {
  inbox: "inbox",
  board: "board",
  item: "item/UP-5?document=plan",
  stuck: "item/UP-6",
  graph: "graph",
  brain: "brain",
  note: "brain?note=SPEC-007",
};
const SCREENS = /** @type {const} */ ([
  ["light", 1360, 800, "light"],
  ["dark", 1360, 800, "dark"],
  ["phone", 390, 800, "light"],
]);

const folder = process.argv[2] ?? "target/screenshots";
const server = await sampleProject().project.serve();
const browser = await launch();
for (const [screen, width, height, colorScheme] of SCREENS) {
  const page = await browser.newPage({
    viewport: { width, height },
    colorScheme,
    hasTouch: screen === "phone",
  });
  for (const [view, address] of Object.entries(VIEWS)) {
    await page.goto("about:blank");
    await page.goto(`${server.url}#/${address}`);
    await page.waitForSelector("main > .page");
    await page.waitForSelector(".badge");
    await page.screenshot({ path: `${folder}/${view}-${screen}.png` });
  }
  await page.close();
}
await browser.close();
server.stop();
