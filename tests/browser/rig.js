// A sealed temporary repository, the real binary serving it, and Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const SPRAG = path.resolve(process.env.SPRAG ?? "target/debug/sprag");

export class Project {
  /**
   * @param {string} root
   * @param {Record<string, string | undefined>} env
   */
  constructor(root, env) {
    this.root = root;
    this.env = env;
  }

  /** An initialised repository, in a folder that is removed when the process ends. */
  static create() {
    const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "sprag-browser-")));
    process.on("exit", () => fs.rmSync(home, { recursive: true, force: true }));
    fs.writeFileSync(
      path.join(home, ".gitconfig"),
      "[user]\nname = reviewer\nemail = reviewer@example.invalid\n",
    );
    const project = new Project(path.join(home, "uplink"), {
      PATH: process.env.PATH,
      HOME: home,
      GIT_CONFIG_NOSYSTEM: "1",
    });
    project.write(
      "run.sh",
      'for test in tests/*.sh; do sh "$test" || { echo "FAIL $test"; exit 1; }; done\n',
    );
    project.write("tests/smoke.sh", "true\n");
    project.git("init", "-q", "-b", "main");
    project.sprag("init", "--test", "sh run.sh");
    project.commit();
    return project;
  }

  /**
   * The same worktree, from an agent's shell.
   * @param {"claude" | "codex"} client
   * @param {string} session
   */
  agent(client, session) {
    const variable = client === "claude" ? "CLAUDE_CODE_SESSION_ID" : "CODEX_SESSION_ID";
    return new Project(this.root, { ...this.env, [variable]: session });
  }

  /** @param {string} name */
  worktree(name) {
    const root = path.join(this.root, "..", name);
    this.git("worktree", "add", "-q", "-b", name, root);
    return new Project(root, this.env);
  }

  /** @param {...string} args */
  git(...args) {
    execFileSync("git", args, { cwd: this.root, env: this.env });
  }

  commit() {
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", "work");
  }

  /** @param {...string} args */
  sprag(...args) {
    return JSON.parse(
      execFileSync(SPRAG, ["--json", ...args], { cwd: this.root, env: this.env, encoding: "utf8" }),
    );
  }

  /** @param {string} id */
  item(id) {
    return this.sprag("show", id).item;
  }

  /** @param {string} file */
  read(file) {
    return fs.readFileSync(path.join(this.root, file), "utf8");
  }

  /**
   * @param {string} file
   * @param {string} text
   */
  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
    fs.writeFileSync(path.join(this.root, file), text);
  }

  /**
   * @param {string} file
   * @param {string} old
   * @param {string} text
   */
  edit(file, old, text) {
    if (!this.read(file).includes(old)) throw new Error(`${file} has no ${old}`);
    this.write(
      file,
      this.read(file).replace(old, () => text),
    );
  }

  /**
   * Writes the sections of one of an item's documents, and gives its path.
   * @param {string} id
   * @param {string} kind
   * @param {Record<string, string>} sections
   * @returns {string}
   */
  fill(id, kind, sections) {
    const file = this.item(id).cycle_docs[kind];
    for (const [heading, text] of Object.entries(sections)) {
      this.edit(file, `## ${heading}\n`, `## ${heading}\n\n${text}\n`);
    }
    return file;
  }

  /** Starts `sprag serve`, which ends with this process at the latest. */
  async serve() {
    const server = spawn(SPRAG, ["--json", "serve", "--port", "0"], {
      cwd: this.root,
      env: this.env,
    });
    process.on("exit", () => server.kill());
    const [line] = await once(createInterface(server.stdout), "line");
    return { url: String(JSON.parse(line).url), stop: () => server.kill() };
  }
}

/** `CHROMIUM`, or the one on the PATH. */
export function launch() {
  const executablePath =
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
