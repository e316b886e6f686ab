// Writes the record of one run, in the form that `runners/records.rs` describes.
"use strict";

// Bound now, since a test may replace them in their module.
const { openSync, readFileSync, realpathSync, writeSync } = require("fs");
const path = require("path");

const FOLDER = path.dirname(__dirname);
const stringify = JSON.stringify;

/** False inside a test of another run. */
function isWanted() {
  const wanted = process.env.SPRAG_REPORTS;
  try {
    return wanted !== undefined && realpathSync(wanted) === realpathSync(FOLDER);
  } catch {
    return false;
  }
}

/** Takes what sprag added out of the environment, so that no runner started by a test reports. */
function hideAdditions() {
  const additions = JSON.parse(readFileSync(path.join(FOLDER, "additions.json"), "utf8"));
  for (const [name, added, separator] of additions) {
    let value = process.env[name] || "";
    for (const piece of [added + separator, separator + added, added]) {
      value = value.split(piece).join("");
    }
    if (value) process.env[name] = value;
    else delete process.env[name];
  }
}

/** @param {string[]} flags */
function dropArguments(flags) {
  process.argv = process.argv.filter((word, at) => at < 2 || !flags.includes(word));
}

/** @param {any} error */
function describe(error) {
  if (!error || !error.message) return String(error);
  const stack = String(error.stack || "");
  return stack.includes(error.message) ? stack : `${error.name || "Error"}: ${error.message}`;
}

class RunRecord {
  /** @param {string} file */
  constructor(file) {
    this.file = file;
    this.descriptor = -1;
  }

  /** @param {string} runner */
  static begin(runner) {
    const record = new RunRecord(path.join(FOLDER, "records", `${Date.now()}000-${process.pid}`));
    record.add("start", { runner, folder: process.cwd() });
    return record;
  }

  /** @param {string} event */
  add(event, fields = {}) {
    // Half of a surrogate pair is not valid in JSON that Rust reads.
    const line = stringify({ event, ...fields }, (_, value) =>
      typeof value === "string" ? Buffer.from(value).toString() : value,
    );
    try {
      if (this.descriptor < 0) this.descriptor = openSync(this.file, "a");
      writeSync(this.descriptor, line + "\n");
    } catch {
      // The record is then cut off, which its reader will say.
    }
  }
}

module.exports = { RunRecord, describe, dropArguments, hideAdditions, isWanted };
