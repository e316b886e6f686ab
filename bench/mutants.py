#!/usr/bin/env python3
"""Break each boolean decision in turn, and list the breaks that no test in tests/it notices.

A copy of the tree is compiled once, with every decision behind a switch. A decision gives two mutants, forced true
and forced false, and an ordering gives a third with its boundary moved. One unmutated run of each test notes the
mutants that would have changed a value in it, and a mutant is tried only against those tests.

Verdicts are kept in WORK/verdicts.json. Needs `pip install tree-sitter tree-sitter-rust`.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

ROOT = Path(__file__).resolve().parent.parent
RULES = ["gate", "inspection/*", "criterion", "position", "scope", "approval", "sections", "plan"]
FOLDERS = ["guard", "app/agent/guard", "cycle/checks", "cycle/suite"]
SCOPE = [*(f"src/{name}/**/*.rs" for name in FOLDERS), *(f"src/cycle/{name}.rs" for name in RULES)]
SLOW = r"stress|fuzz|remote|^(web|import|properties|clients|layers|reference)|^team::(crash|limits|model)|embed"
TAKES_PREDICATE = r"all|any|filter|r?find|is_\w+_(and|or)|partition|r?position|retain|(skip|take)_while"
BOUNDARY = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
SWITCH = """
mod mutant {
    use std::io::Write;
    use std::sync::{LazyLock, Mutex};

    static ACTIVE: LazyLock<Option<usize>> = LazyLock::new(|| std::env::var("MUTANT").ok()?.parse().ok());
    static LOG: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("MUTANT_LOG").ok());
    static NOTED: Mutex<std::collections::BTreeSet<usize>> = Mutex::new(std::collections::BTreeSet::new());

    pub fn choose(mutant: usize, value: bool, mutated: bool) -> bool {
        if let Some(log) = &*LOG && value != mutated && NOTED.lock().unwrap().insert(mutant) {
            let log = std::fs::OpenOptions::new().append(true).open(log);
            let _ = log.and_then(|mut log| log.write_all(format!("{mutant}\\n").as_bytes()));
        }
        if *ACTIVE == Some(mutant) { mutated } else { value }
    }

    pub fn decide(first: usize, value: bool) -> bool {
        choose(first + 1, choose(first, value, true), false)
    }
}
"""
PASS_ON = '.env_clear().envs(std::env::vars().filter(|(name, _)| name.starts_with("MUTANT")))'


@dataclass(frozen=True)
class Mutant:
    path: str
    line: int
    change: str
    # Free of line numbers, so that a verdict outlasts edits elsewhere in the file.
    key: str


@dataclass(frozen=True)
class Test:
    name: str
    seconds: float
    reaches: frozenset[int]


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    assert child, f"no {name} in {text(node)}"
    return child


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith("comment")]


def operator(node: Node) -> str:
    return text(field(node, "operator")) if node.type == "binary_expression" else ""


def walk(node: Node) -> Iterator[Node]:
    yield node
    is_test = False
    for child in parts(node):
        if child.type == "attribute_item":
            is_test |= text(child) == "#[cfg(test)]"
        elif is_test:
            is_test = False
        else:
            yield from walk(child)


def enclosing(node: Node, *kinds: str) -> Node | None:
    parent = node.parent
    return parent if parent is None or parent.type in kinds else enclosing(parent, *kinds)


def leaves(node: Node) -> list[Node]:
    """The simplest decisions in a boolean expression. Forcing the whole would only repeat their mutants."""
    inner = parts(node)
    match node.type:
        case "let_condition" | "let_declaration" | "return_expression" | "continue_expression" | "break_expression":
            return []
        case "block" | "else_clause" | "expression_statement" | "parenthesized_expression" | "match_arm":
            inner = [] if text(node).endswith(";") else inner[-1:]
        case "unary_expression" if inner[0].type == "parenthesized_expression":
            pass
        case "if_expression" | "match_expression":
            inner = inner[1:]
        case "let_chain" | "match_block":
            pass
        case _ if operator(node) not in ("&&", "||"):
            return [node]
    return [leaf for part in inner for leaf in leaves(part)]


def returns_bool(node: Node | None) -> bool:
    return node is not None and text(node.child_by_field_name("return_type")) == "bool"


def booleans(node: Node) -> list[Node]:
    """The expressions that `node` shows to be boolean."""
    match node.type:
        case "if_expression" | "while_expression" | "match_pattern":
            return node.children_by_field_name("condition")
        case "binary_expression" if operator(node) in ("&&", "||"):
            return [node]
        case "function_item" if returns_bool(node):
            return [field(node, "body")]
        case "return_expression" if returns_bool(enclosing(node, "function_item", "closure_expression")):
            return parts(node)
        case "match_expression" if re.match(r"\{\s*(true|false) =>", text(field(node, "body"))):
            return [field(node, "value")]
        case "call_expression" if (callee := field(node, "function")).type == "field_expression":
            method = text(field(callee, "field"))
            if method in ("then", "then_some") and "cmp(" not in text(callee):
                return [field(callee, "value")]
            if re.fullmatch(TAKES_PREDICATE, method):
                given = parts(field(node, "arguments"))
                return [field(closure, "body") for closure in given if closure.type == "closure_expression"]
    return []


def instrument(path: str, source: bytes, mutants: list[Mutant | None]) -> bytes:
    """Puts a file's decisions behind switches, and adds their mutants to the list. `None` is a switch of no effect."""
    root = Parser(Language(tree_sitter_rust.language())).parse(source).root_node
    if root.has_error:
        sys.exit(f"{path} does not parse")
    sites = {leaf.id for node in walk(root) for boolean in booleans(node) for leaf in leaves(boolean)}
    repeats: Counter[str] = Counter()

    def add(node: Node, outcome: str) -> int:
        owner = enclosing(node, "function_item")
        function = text(owner and field(owner, "name"))
        change = f"`{' '.join(text(node).split())}` -> {outcome}"
        key = f"{path} {function} {change}"
        repeats[key] += 1
        mutant = Mutant(path, source.count(b"\n", 0, node.start_byte) + 1, change, f"{key} {repeats[key]}")
        mutants.append(None if text(node) == outcome else mutant)
        return len(mutants) - 1

    live = {node.id for node in walk(root)}

    def render(node: Node) -> str:
        if node.id in live and (sign := operator(node)) in BOUNDARY:
            left, right = render(field(node, "left")), render(field(node, "right"))
            choice = f"crate::mutant::choose({add(node, BOUNDARY[sign])}, l {sign} r, l {BOUNDARY[sign]} r)"
            code = f"(match (&({left}), &({right})) {{ (l, r) => {choice} }})"
        else:
            code, done = "", node.start_byte
            for child in node.children:
                code += source[done : child.start_byte].decode() + render(child)
                done = child.end_byte
            code += source[done : node.end_byte].decode()
        if node.id not in sites:
            return code
        first, _ = add(node, "true"), add(node, "false")
        return f"crate::mutant::decide({first}, {code})"

    return render(root).encode()


def copy_tree(tree: Path, scope: set[Path]) -> dict[int, Mutant]:
    """Writes only what differs, so that a rerun with new tests compiles only the tests."""
    mutants: list[Mutant | None] = []
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    paths = sorted(p for p in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0") if (ROOT / p).is_file())
    for stale in {file for file in tree.rglob("*") if file.is_file()} - {tree / path for path in paths}:
        stale.unlink()
    for path in paths:
        content, copy = (ROOT / path).read_bytes(), tree / path
        if ROOT / path in scope:
            content = instrument(path, content, mutants)
        elif path == "src/main.rs":
            content = b"#![allow(unused_parens)]\n" + content + SWITCH.encode()
        elif path == "tests/it/env.rs":
            content = content.replace(b".env_clear()", PASS_ON.encode())
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            copy.chmod((ROOT / path).stat().st_mode)
    return {number: mutant for number, mutant in enumerate(mutants) if mutant}


class Suite:
    def __init__(self, tree: Path, target: Path, pause: Path | None) -> None:
        self.tree, self.pause = tree, pause
        self.wait()
        build = ["cargo", "test", "--test", "it", "--no-run", "--message-format", "json-render-diagnostics"]
        built = subprocess.check_output([*build, "--target-dir", str(target)], cwd=tree, text=True)
        artifacts = [json.loads(line) for line in built.splitlines()]
        self.program: str = next(a["executable"] for a in artifacts if a.get("target", {}).get("name") == "it")

    def wait(self) -> None:
        while self.pause and self.pause.exists():
            time.sleep(1)

    def names(self, *flags: str) -> set[str]:
        listed = subprocess.check_output([self.program, "--list", *flags], text=True)
        return set(re.findall(r"^(\S+): test$", listed, re.MULTILINE))

    def run(self, name: str, limit: float, **variables: str) -> str:
        """Returns `passed`, `failed` or `hung`."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            env = os.environ | variables | {"TMPDIR": scratch, "RUST_BACKTRACE": "0", "INSTA_UPDATE": "no"}
            command, null = [self.program, "--exact", name], subprocess.DEVNULL
            test = subprocess.Popen(command, cwd=self.tree, env=env, stdout=null, stderr=null, start_new_session=True)
            try:
                return "failed" if test.wait(limit) else "passed"
            except subprocess.TimeoutExpired:
                return "hung"
            finally:
                if test.poll() is None:
                    os.killpg(test.pid, signal.SIGKILL)
                    test.wait()

    def record(self, name: str) -> Test:
        self.wait()
        with tempfile.NamedTemporaryFile("r") as log:
            start = time.monotonic()
            outcome = self.run(name, 300, MUTANT_LOG=log.name)
            if outcome != "passed":
                print(f"left out, since it {outcome} with no mutant: {name}", file=sys.stderr)
                return Test(name, 0, frozenset())
            return Test(name, time.monotonic() - start, frozenset(map(int, log.read().split())))


def candidates(
    number: int, mutants: dict[int, Mutant], reached: dict[int, list[Test]], kills: Counter[str]
) -> list[Test]:
    """A mutant's tests, first those that take the rare branches near it, have killed others, and are quick."""
    here = mutants[number]
    near = {n: 1 / (1 + abs(n - number) / 2) for n, other in mutants.items() if other.path == here.path}

    def promise(test: Test) -> float:
        rarity = sum(near[n] / len(reached[n]) for n in near.keys() & test.reaches)
        return rarity * (1 + kills[test.name]) ** 2 / test.seconds

    return sorted(reached[number], key=promise, reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="a folder for the copy and the verdicts")
    parser.add_argument("globs", nargs="*", default=SCOPE, help="files to mutate (default: the gate and the guard)")
    parser.add_argument("--target", type=Path, help="cargo's folder (default: WORK/target); for this WORK alone")
    parser.add_argument("--files", default="", metavar="REGEX", help="try only these files' mutants, of all compiled")
    parser.add_argument("--tests", default="", metavar="REGEX", help="use only these tests")
    parser.add_argument("--cap", type=int, default=12, help="tests to try before a mutant counts as a survivor")
    parser.add_argument("--survivors", action="store_true", help="keep earlier kills, and repeat no earlier trial")
    parser.add_argument("--pause-while", type=Path, metavar="FILE", help="start nothing while this file exists")
    args = parser.parse_args()

    work = args.work.resolve()
    compiled = copy_tree(work / "tree", {path for glob in args.globs for path in ROOT.glob(glob)})
    mutants = {number: mutant for number, mutant in compiled.items() if re.search(args.files, mutant.path)}
    print(f"{len(mutants)} mutants", file=sys.stderr)
    suite = Suite(work / "tree", (args.target or work / "target").resolve(), args.pause_while)
    names = sorted(suite.names() - suite.names("--ignored"))
    tests = [suite.record(name) for name in names if re.search(args.tests, name) and not re.search(SLOW, name)]
    print(f"{len(tests)} tests recorded in {sum(test.seconds for test in tests):.0f} s", file=sys.stderr)
    reached = {number: [test for test in tests if number in test.reaches] for number in mutants}

    store = work / "verdicts.json"
    verdicts = json.loads(store.read_text()) if store.exists() else {}
    if not args.survivors:
        verdicts = {key: verdict for key, verdict in verdicts.items() if not re.search(args.files, key.split()[0])}
    kills = Counter(verdicts[mutant.key]["killer"] for mutant in mutants.values() if mutant.key in verdicts)
    survivors = 0
    for number, mutant in mutants.items():
        verdict = verdicts.setdefault(mutant.key, {"killer": None, "outlived": [], "untried": []})
        queue = [test for test in candidates(number, mutants, reached, kills) if test.name not in verdict["outlived"]]
        for test in [] if verdict["killer"] else queue[: args.cap]:
            suite.wait()
            outcome = suite.run(test.name, 20 + 10 * test.seconds, MUTANT=str(number))
            if outcome != "passed":
                verdict |= {"killer": test.name, "outcome": outcome}
                kills[test.name] += 1
                break
            verdict["outlived"].append(test.name)
        verdict["untried"] = sorted({*verdict["untried"], *(test.name for test in queue)} - {*verdict["outlived"]})
        store.write_text(json.dumps(verdicts))
        if not verdict["killer"]:
            survivors += 1
            tried = len(verdict["outlived"])
            share = f"{tried} of {tried + len(verdict['untried'])} tests"
            print(f"{mutant.path}:{mutant.line} {mutant.change} ({share})", flush=True)
    print(f"{len(mutants)} mutants, {len(mutants) - survivors} killed, {survivors} survived")


if __name__ == "__main__":
    main()
