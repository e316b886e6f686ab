// Listens to what Vitest tells its reporters. `--reporter` would replace the project's own.
"use strict";

const path = require("path");
const { pathToFileURL } = require("url");
const { RunRecord, describe, dropArguments, hideAdditions } = require("./record.cjs");

/** @typedef {InstanceType<typeof RunRecord>} Writer */

/** Node 26 warns of `register`; before that, its successor does not mix well with other loaders. */
const FIRST_WITH_SYNC_HOOKS = 25;

function attach() {
  dropArguments(["--watch", "-w"]);
  if (["watch", "dev"].includes(process.argv[2])) process.argv[2] = "run";
  if (["list", "bench", "init"].includes(process.argv[2])) return;
  Object.defineProperty(globalThis, Symbol.for("sprag.vitest"), { value: listen });
  /** @type {any} */
  const Module = require("module");
  if (parseInt(process.versions.node) >= FIRST_WITH_SYNC_HOOKS) {
    Module.registerHooks({
      load: (/** @type {string} */ url, /** @type {any} */ context, /** @type {any} */ next) =>
        exposeClass(url, next(url, context)),
    });
  } else if (Module.register) {
    Module.register(pathToFileURL(path.join(__dirname, "vitest-loader.mjs")));
  }
}

/**
 * Makes the module that defines Vitest's main class hand it to `listen`.
 * @param {string} url
 * @param {any} loaded
 */
function exposeClass(url, loaded) {
  if (!url.includes("/vitest/dist/") || !loaded.source) return loaded;
  const source = Buffer.from(loaded.source).toString();
  if (!/^(class Vitest|var Vitest = class)\b/m.test(source)) return loaded;
  return { ...loaded, source: `${source}\n;globalThis[Symbol.for("sprag.vitest")](Vitest);` };
}

/** @param {any} Vitest */
function listen(Vitest) {
  hideAdditions();
  const report = Vitest.prototype.report;
  /** @type {any} */
  let first;
  /** @type {Writer | undefined} */
  let record;
  if (!report) return;
  Vitest.prototype.report = function (/** @type {string} */ name, /** @type {any[]} */ ...args) {
    if (name === "onInit" && !first) {
      first = this;
      record = RunRecord.begin("vitest");
    } else if (["onTestRunEnd", "onFinished"].includes(name) && this === first && record) {
      addRun(record, this);
      record = undefined;
    }
    return report.call(this, name, ...args);
  };
}

/** @param {Writer} record @param {any} vitest */
function addRun(record, vitest) {
  const files = vitest.state.getFiles();
  for (const file of files) addTask(record, file, file, []);
  for (const error of vitest.state.getUnhandledErrors()) {
    const text = `vitest caught an error outside any test (${describe(error).split("\n")[0]})`;
    record.add("gap", { text });
  }
  if (vitest.isCancelling) record.add("gap", { text: "vitest stopped early" });
  if (files.length === 0) record.add("no-tests");
  record.add("end");
}

/** @param {Writer} record @param {any} file @param {any} task @param {string[]} groups */
function addTask(record, file, task, groups, groupError = "") {
  const titles = [...groups, task.name];
  const state = task.result?.state ?? task.mode;
  const error = state === "fail" && task.result.errors?.[0];
  const detail = error ? describe(error) : groupError;
  const entry = { suite: file.projectName ?? "", file: file.filepath, name: titles.join(" > ") };
  if (task.tasks) {
    for (const inner of task.tasks) addTask(record, file, inner, titles, detail);
    // A failed `beforeAll` skips the group's tests, and is counted as their failure.
    if (error && !task.tasks.some(wasPrevented)) record.add("unloaded", { ...entry, detail });
    return;
  }
  let outcome = "skipped";
  if (state === "fail" || (groupError && wasPrevented(task))) outcome = "failed";
  else if (state === "pass" && !task.fails) outcome = "passed";
  else if (["run", "queued"].includes(state)) record.add("gap", { text: "vitest stopped early" });
  record.add("test", { ...entry, written_as: task.name, outcome, detail });
}

/** @param {any} task @returns {boolean} */
function wasPrevented(task) {
  if (task.tasks) return task.tasks.some(wasPrevented);
  return task.mode !== "todo" && !["pass", "fail"].includes(task.result?.state);
}

module.exports = { attach, exposeClass };
