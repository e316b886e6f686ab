// A Jest reporter, added after those that the project has configured.
"use strict";

const { RunRecord, describe, hideAdditions, isWanted } = require("./record.cjs");

class Reporter {
  static attach() {
    /** @type {any} */
    const Module = require("module");
    const load = Module._load;
    Module._load = function (/** @type {string} */ request, /** @type {any[]} */ ...rest) {
      const loaded = load.call(this, request, ...rest);
      if (request !== "jest-config" || !loaded.readConfigs) return loaded;
      return Object.create(loaded, { readConfigs: { value: withReporter(loaded.readConfigs) } });
    };
  }

  onRunStart() {
    this.record = RunRecord.begin("jest");
    this.files = 0;
  }

  /** @param {unknown} _ @param {any} result */
  onTestResult(_, result) {
    const file = result.testFilePath;
    const suite = result.displayName?.name ?? result.displayName ?? "";
    this.files = (this.files ?? 0) + 1;
    if (result.testExecError) {
      const detail = result.failureMessage || describe(result.testExecError);
      this.record?.add("unloaded", { name: file, file, detail });
    }
    for (const test of result.testResults) {
      // `test.failing` passes by failing.
      const hasPassed = test.status === "passed" && !test.failing;
      this.record?.add("test", {
        suite,
        file,
        name: [...test.ancestorTitles, test.title].join(" › "),
        written_as: test.title,
        outcome: test.status === "failed" ? "failed" : hasPassed ? "passed" : "skipped",
        detail: test.failureMessages[0] ?? "",
      });
    }
  }

  /** @param {unknown} _ @param {any} totals */
  onRunComplete(_, totals) {
    const missed = totals.numTotalTestSuites - (this.files ?? 0);
    if (missed > 0) {
      this.record?.add("gap", { text: `jest stopped early, with ${missed} of its files to go` });
    } else if (totals.wasInterrupted || totals.runExecError) {
      this.record?.add("gap", { text: "jest was interrupted" });
    } else if (totals.numTotalTestSuites === 0) {
      this.record?.add("no-tests");
    }
    this.record?.add("end");
    this.record = undefined;
  }
}

/** @param {(...args: any[]) => any} readConfigs */
function withReporter(readConfigs) {
  /** @param {any} configs */
  const extend = (configs) => {
    hideAdditions();
    const config = { ...configs.globalConfig };
    config.reporters = [...(config.reporters ?? [["default", {}]]), [__filename, {}]];
    return { ...configs, globalConfig: Object.freeze(config) };
  };
  return (/** @type {any[]} */ ...args) => {
    if (!isWanted()) return readConfigs(...args);
    Object.assign(args[0], { watch: false, watchAll: false });
    const configs = readConfigs(...args);
    return configs.then ? configs.then(extend) : extend(configs);
  };
}

module.exports = Reporter;
