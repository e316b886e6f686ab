// Listens to Mocha's runner. Mocha takes one reporter, and that stays the project's.
"use strict";

const { EventEmitter } = require("events");
const { format } = require("util");
const { RunRecord, describe, dropArguments, hideAdditions } = require("./record.cjs");

function attach() {
  dropArguments(["--watch", "-w"]);
  const emit = EventEmitter.prototype.emit;
  const loading = watchLoading();
  /** @this {any} @param {string} name @param {any[]} args */
  EventEmitter.prototype.emit = function (name, ...args) {
    if (name === "pre-require") loading.file = args[1];
    if (name === "post-require") loading.file = undefined;
    if (name === "start" && this.suite && this.grepTotal) {
      EventEmitter.prototype.emit = emit;
      loading.stop();
      listen(this);
    }
    return emit.call(this, name, ...args);
  };
}

/** If a file does not load, Mocha has no event for that: it prints the error and exits. */
function watchLoading() {
  const print = console.error;
  let printed = "";
  /** @param {any[]} args */
  const printAndKeep = (...args) => {
    printed = format(...args);
    print(...args);
  };
  console.error = printAndKeep;
  // Before Mocha 6 it is Node that prints it.
  process.on("uncaughtExceptionMonitor", (error) => (printed = describe(error)));
  const loading = {
    /** @type {string | undefined} */
    file: undefined,
    stop() {
      if (console.error === printAndKeep) console.error = print;
    },
  };
  process.on("exit", () => {
    if (!loading.file) return;
    const record = RunRecord.begin("mocha");
    record.add("unloaded", { name: "a test file", file: loading.file, detail: printed });
    record.add("gap", { text: "mocha stopped before it ran any test" });
    record.add("end");
  });
  return loading;
}

/** @param {any} runner */
function listen(runner) {
  hideAdditions();
  const record = RunRecord.begin("mocha");
  const isParallel = runner.isParallelMode?.();
  const expected = isParallel ? 0 : runner.grepTotal(runner.suite);
  // A retry is another object for the same test, so a test keeps its number until it ends.
  let ended = 0;
  let failures = 0;
  /** @param {any} test @param {string} outcome @param {string | undefined} id */
  const add = (test, outcome, id, detail = "") => {
    const file = test.file ?? test.parent?.file;
    const name = test.fullTitle();
    const suite = test.titlePath?.().slice(0, -1).join(" > ");
    record.add("test", { id, suite, file, name, written_as: test.title, outcome, detail });
  };
  /** @param {any} test */
  const idOf = (test) => `${ended} ${test.fullTitle()}`;
  /** @type {WeakMap<object, string>} */
  const ids = new WeakMap();
  /** @param {any} test @param {string} outcome */
  const conclude = (test, outcome, detail = "") => {
    // A test that has passed may yet fail, as by calling `done` twice.
    const id = ids.get(test) ?? idOf(test);
    ids.set(test, id);
    add(test, outcome, id, detail);
  };

  runner.on("test", (/** @type {any} */ test) => {
    if (!isParallel) add(test, "failed", idOf(test), "it did not finish");
  });
  runner.on("pass", (/** @type {any} */ test) => conclude(test, "passed"));
  runner.on("pending", (/** @type {any} */ test) => conclude(test, "skipped"));
  runner.on("test end", () => (ended += 1));
  runner.on("fail", (/** @type {any} */ test, /** @type {any} */ error) => {
    failures += 1;
    if (test.type === "test") return conclude(test, "failed", describe(error));
    const file = test.file ?? test.parent?.file;
    record.add("unloaded", { name: test.fullTitle(), file, detail: describe(error) });
    if (isParallel) record.add("gap", { text: "mocha left out the tests after a failed hook" });
  });
  runner.once("end", () => {
    if (ended < expected) {
      const text = `mocha stopped early, with ${expected - ended} of its tests to go`;
      record.add("gap", { text });
    } else if (isParallel && failures > 0 && runner.suite.bail()) {
      record.add("gap", { text: "mocha stopped at its first failure" });
    }
    record.add("end");
  });
}

module.exports = { attach };
