// Node loads this before each program. It attaches a reporter if the program is a test runner.
"use strict";

const { isMainThread } = require("worker_threads");
const { isWanted } = require("./record.cjs");

if (isMainThread && isWanted()) {
  const program = (process.argv[1] || "").replace(/\\/g, "/");
  if (process.env.SPRAG_NODE_RECORD) {
    require("./node.cjs").attachToTestFile();
  } else if (process.execArgv.includes("--test")) {
    require("./node.cjs").attach();
  } else if (/\/vitest(\.mjs)?$/.test(program)) {
    require("./vitest.cjs").attach();
  } else if (/mocha(\.js)?$|\/mocha\/lib\/cli\/cli\.c?js$/.test(program)) {
    require("./mocha.cjs").attach();
  } else {
    // Many programs embed Jest, so it is known by what it loads.
    require("./jest.cjs").attach();
  }
}
