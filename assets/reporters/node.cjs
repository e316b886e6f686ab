// Listens to the events of `node --test`. A second `--test-reporter` would need the project's own
// to name its destination.
"use strict";

const path = require("path");
const { Readable } = require("stream");
const { RunRecord, describe, hideAdditions } = require("./record.cjs");

/** @typedef {InstanceType<typeof RunRecord>} Writer */

function attach() {
  const record = RunRecord.begin("node");
  if (/isolation[= ]none/.test(process.execArgv.join(" "))) hideAdditions();
  else process.env.SPRAG_NODE_RECORD = record.file;
  const listener = new Listener(record);
  const push = Readable.prototype.push;
  /** @type {Readable | undefined} */
  let events;
  Readable.prototype.push = function (event, encoding) {
    if (!events && this.constructor.name === "TestsStream") events = this;
    if (this === events && event) listener.hear(event.type, event.data);
    return push.call(this, event, encoding);
  };
}

/** Each file runs in a process of its own, whose `exit(0)` Node takes for a pass. */
function attachToTestFile() {
  const record = new RunRecord(process.env.SPRAG_NODE_RECORD ?? "");
  delete process.env.SPRAG_NODE_RECORD;
  hideAdditions();
  const exit = process.exit;
  process.exit = (code) => {
    const caller = new Error().stack?.split("\n")[2] ?? "";
    /** @type {string[]} */
    const loaded = /** @type {any} */ (process).moduleLoadList ?? [];
    const hasTests = loaded.includes("NativeModule test");
    if (hasTests && !caller.includes("node:internal")) {
      record.add("gap", { text: `${process.argv[1]} called process.exit()` });
    }
    return exit.call(process, code);
  };
}

class Listener {
  /** @param {Writer} record */
  constructor(record) {
    this.record = record;
    /** The titles of the test being reported and of those around it. @type {string[]} */
    this.titles = [];
    /** The tests that have begun and not ended, by their place. @type {Map<string, any[]>} */
    this.running = new Map();
    /** @type {Map<string, string>} */
    this.errorOutput = new Map();
  }

  /** @param {string} type @param {any} data */
  hear(type, data) {
    const file = data.file?.replace(/^file:\/\//, "");
    const isFile = data.nesting === 0 && data.name && path.resolve(data.name) === file;
    const place = [file, data.line, data.column, data.name].join();
    if (type === "test:stderr") {
      const key = path.resolve(file ?? "");
      this.errorOutput.set(key, ((this.errorOutput.get(key) ?? "") + data.message).slice(-8000));
    } else if (type === "test:dequeue" && !isFile) {
      if (!this.running.has(place)) this.running.set(place, []);
      this.running.get(place)?.push({ file, name: data.name, written_as: data.name });
    } else if (type === "test:start") {
      this.titles = [...this.titles.slice(0, data.nesting), data.name];
    } else if (type === "test:complete" && isFile && data.details?.error?.signal) {
      this.record.add("gap", { text: `${file} was ended by ${data.details.error.signal}` });
    } else if (type === "test:pass" || type === "test:fail") {
      this.running.get(place)?.pop();
      if (isFile) this.addFile(file, data.details?.error);
      else this.addTest(file, data, type === "test:pass");
    } else if (type === "test:diagnostic" && !file && data.message.startsWith("duration_ms ")) {
      this.end();
    }
  }

  /** @param {string} file @param {any} data @param {boolean} hasPassed */
  addTest(file, data, hasPassed) {
    const error = data.details?.error;
    const isSkipped = [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false);
    this.record.add("test", {
      suite: this.titles.slice(0, data.nesting).join(" > "),
      file,
      name: data.name,
      written_as: data.name,
      outcome: isSkipped ? "skipped" : hasPassed ? "passed" : "failed",
      detail: error ? describe(error.cause ?? error) : "",
    });
  }

  /**
   * Node reports a file as a test if it has none, or if it fails apart from them.
   * @param {string} file
   * @param {any} error
   */
  addFile(file, error) {
    const detail = error ? this.errorOutput.get(file) || describe(error) : "";
    if (error && !detail.includes("AssertionError")) {
      this.record.add("unloaded", { name: file, file, detail });
    } else {
      this.record.add("test", { file, name: file, outcome: error ? "failed" : "passed", detail });
    }
  }

  end() {
    for (const test of [...this.running.values()].flat()) {
      this.record.add("test", { ...test, outcome: "failed", detail: "it did not finish" });
      this.record.add("gap", { text: `${test.file} stopped early` });
    }
    this.record.add("end");
  }
}

module.exports = { attach, attachToTestFile };
