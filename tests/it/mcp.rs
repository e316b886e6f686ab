//! The MCP server, spoken to line by line as the clients speak to it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::env::{SPRAG, TestEnv, masked};
use crate::project::{NEW_CODE, NEW_TEST};

pub struct Session {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// The `_meta` of each call.
    meta: Value,
    /// Whether the project's own texts hold commands. Otherwise every answer is checked for them.
    expects_quotes: bool,
}

/// A command line may stand in an answer only with the mark that says that no tool does it.
#[track_caller]
fn assert_names_no_bare_command(answer: &str) {
    assert!(!answer.contains(": sprag ") && !answer.contains(":** sprag "), "{answer}");
    for (at, _) in answer.match_indices("`sprag ").chain(answer.match_indices("`--")) {
        let (_, after) = answer[at + 1..].split_once('`').unwrap();
        let is_marked = after.starts_with(" (shell only") || after.starts_with(" (a person's");
        assert!(is_marked, "{answer}");
    }
}

/// The tool and the arguments of each call that an answer suggests.
fn suggested(answer: &str) -> Vec<(String, Value)> {
    let call = |code: &str| {
        let (tool, arguments) = code.split_once(' ')?;
        let arguments = serde_json::from_str(arguments).ok().filter(Value::is_object)?;
        Some((tool.to_owned(), arguments))
    };
    answer.split('`').filter_map(call).collect()
}

impl Session {
    fn spawn(env: &TestEnv) -> Self {
        let mut server = env.command(SPRAG, &["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        Self { server, replies, meta: json!({}), expects_quotes: false }
    }

    pub fn open(env: &TestEnv, client: &str) -> Self {
        let mut session = Self::spawn(env);
        session.initialize(client);
        session
    }

    fn initialize(&mut self, client: &str) {
        let client = json!({"name": client, "version": "1"});
        let offer =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        assert_eq!(self.ask("initialize", offer)["result"]["serverInfo"]["name"], "sprag");
        self.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// The next line of stdout must be the reply, so any other output fails the test.
    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).to_string(),
        );
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("{line:?}"));
        assert_eq!((&reply["jsonrpc"], &reply["id"]), (&json!("2.0"), &json!(7)));
        reply
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let call = json!({"name": tool, "arguments": arguments, "_meta": self.meta});
        let reply = self.ask("tools/call", call);
        assert_eq!(reply["result"]["isError"], is_error, "{tool}: {reply:#}");
        let text = reply["result"]["content"][0]["text"].as_str().unwrap();
        if !self.expects_quotes {
            assert_names_no_bare_command(text);
        }
        text.to_owned()
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, false)
    }

    #[track_caller]
    fn refused(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, true)
    }

    /// Makes the first call of `tool` that `answer` suggests, just as it is written.
    #[track_caller]
    fn follow(&mut self, answer: &str, tool: &str) -> String {
        let filled_in = answer.replace("TEXT", "The default must stay.");
        let found = suggested(&filled_in).into_iter().find(|(name, _)| name == tool);
        self.ok(tool, found.unwrap_or_else(|| panic!("no `{tool}` in: {answer}")).1)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.server.stdin.take();
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "the server ended with {status}");
    }
}

#[test]
fn the_tool_list_is_small_described_and_grants_nothing() {
    let reply = Session::open(&TestEnv::git_only(), "any").ask("tools/list", json!({}));
    let bytes = reply.to_string().len();
    assert!(bytes < 8000, "the tool list has {bytes} bytes");
    let tools = reply["result"]["tools"].as_array().unwrap();
    let names: Vec<&str> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(
        names.join(" "),
        "list show new start check next enter close change verify note assess brain_search brain_deposit"
    );
    for tool in tools {
        assert!(tool["description"].as_str().unwrap().len() > 40, "{tool}");
        let properties = tool["inputSchema"]["properties"].as_object().unwrap();
        assert!(properties.values().all(|property| property["type"].is_string()), "{tool}");
    }
}

#[test]
fn the_discovery_probe_is_answered_and_the_old_handshake_still_follows() {
    let env = TestEnv::project();
    let mut session = Session::spawn(&env);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "any", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let found = session.ask("server/discover", json!({"_meta": meta}));
    assert!(found["result"]["capabilities"]["tools"].is_object(), "{found}");
    assert!(session.ask("server/discover", json!({}))["error"].is_object());
    session.initialize("any");
    assert_eq!(session.ok("list", json!({})), "no item is ready");
}

#[test]
fn an_item_goes_the_whole_way_and_only_a_person_approves() {
    let env = TestEnv::project();
    let mut session = Session::open(&env, "any");
    let made = session.ok("new", json!({"title": "Greet by name"}));
    let id = made.split_whitespace().next().unwrap();
    assert!(session.ok("list", json!({})).contains(id));
    assert!(session.ok("start", json!({})).contains("backlog -> plan"));
    insta::assert_snapshot!(masked(&session.refused("check", json!({}))), @r#"
    W-[ID] cannot leave plan:
    - docs/plans/PLAN-W-[ID]-greet-by-name.md:13: `Tests First` is empty [tests-first]
    - docs/plans/PLAN-W-[ID]-greet-by-name.md:17: `Detailed Design` is empty [detailed-design]
    - docs/plans/PLAN-W-[ID]-greet-by-name.md:21: `Ground Truth Verification` has no boxes; add lines such as `- [ ] the fact to confirm` [ground-truth-verification]
    - docs/plans/PLAN-W-[ID]-greet-by-name.md:5: the plan is not approved [plan-approved]
    hint: fix the above; then call `next {"id":"W-[ID]"}`
    "#);
    env.write_plan(id);
    insta::assert_snapshot!(masked(&session.refused("next", json!({}))), @r#"
    W-[ID] cannot leave plan:
    - docs/plans/PLAN-W-[ID]-greet-by-name.md:5: the plan is not approved [plan-approved]
    hint: ask the user to review it and run `sprag approve W-[ID]` (a person's command, with no tool); then call `next {"id":"W-[ID]"}`
    "#);
    let approve = session.ask("tools/call", json!({"name": "approve", "arguments": {"id": id}}));
    assert_eq!(approve["error"]["code"], -32602);
    env.ok(&["approve", id]);
    session.ok("next", json!({}));
    env.write("tests/name.sh", NEW_TEST);
    session.ok("next", json!({}));
    session.refused("enter", json!({"target": "tests"}));
    session.ok("enter", json!({"target": "tests", "reason": "one more look"}));
    session.ok("next", json!({}));
    env.write("src/greet.sh", NEW_CODE);
    session.ok("next", json!({}));
    session.refused("close", json!({}));
    env.finish_documents(id);
    assert!(session.ok("close", json!({})).contains("is complete"));
    assert!(session.ok("list", json!({"which": "all"})).contains("complete"));
    assert_eq!(session.ok("list", json!({"which": "open"})), "no open items");
}

#[test]
fn notes_the_monitor_and_the_brain_answer_as_their_commands_do() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    let mut session = Session::open(&env, "any");
    let unknown = json!({"text": "Which port?", "kind": "unknown", "blocking": true});
    assert_eq!(session.ok("note", unknown), "noted U-1 on W-1");
    assert!(session.ok("assess", json!({})).contains("Which port?"));
    assert!(session.ok("note", json!({"text": "May I?", "kind": "question"})).contains("Q-1"));
    session.ok("new", json!({"title": "Find the port", "spawned_by": "W-1", "blocking": true}));
    assert_eq!(env.item("W-1")["status"], "blocked");
    let note = json!({"title": "Zebra ports", "body": "It is 8443.", "unanswered": ["Why?"], "type": "RULE"});
    assert!(session.ok("brain_deposit", note).contains("RULE-"));
    let found = session.ok("brain_search", json!({"query": "zebra"}));
    assert!(found.contains("Zebra ports"));
    assert_eq!(found, env.sprag(&["brain", "search", "zebra"]).stdout.trim_end());
    assert_eq!(
        session.ok("show", json!({"id": "W-1"})),
        env.sprag(&["show", "W-1"]).stdout.trim_end()
    );
}

#[test]
fn bad_input_is_answered_in_the_protocol_and_the_server_goes_on() {
    let env = TestEnv::git_only();
    let mut session = Session::open(&env, "any");
    insta::assert_snapshot!(masked(&session.refused("list", json!({}))), @"
    [TMP]/repo has no .sprag/config.yaml
    hint: run `sprag init` (shell only, with no tool)
    ");
    env.ok(&["init"]);
    env.write("docs/work/WORK-W-9-broken.md", "---\nid: [\n---\n");
    session.send("not json");
    assert!(session.ok("list", json!({})).contains("warning: docs/work/WORK-W-9-broken.md:"));
    insta::assert_snapshot!(masked(&session.refused("new", json!({}))), @"
    bad arguments: missing field `title`
    hint: call the tool again as its input schema says
    ");
    insta::assert_snapshot!(masked(&session.refused("new", json!({"title": "a", "status": "x"}))), @"
    bad arguments: unknown field `status`, expected one of `title`, `body`, `category`, `priority`, `parent`, `blocked_by`, `fixes`, `accept`, `spawned_by`, `blocking`, `start`
    hint: call the tool again as its input schema says
    ");
    insta::assert_snapshot!(masked(&session.refused("new", json!({"title": "a", "blocking": true}))), @"
    `blocking` needs `spawned_by`
    hint: name the item that must wait in `spawned_by`
    ");
    session.refused("list", json!({"limit": -1}));
    session.refused("show", json!({"id": "../../x"}));
    env.write(".sprag/config.yaml", "version: [\n");
    insta::assert_snapshot!(masked(&session.refused("list", json!({}))), @"
    .sprag/config.yaml:1: expected string scalar
    hint: mend .sprag/config.yaml, then run the command again
    ");
}

#[test]
fn a_codex_call_is_made_as_its_session_and_in_its_worktree() {
    let env = TestEnv::project();
    env.git(&["worktree", "add", "-q", "../side"]);
    let side = env.at(env.outside("side"));
    let mut session = Session::open(&env, "codex-mcp-client");
    let turn = json!({"workspaces": {side.root.to_str().unwrap(): {}}});
    session.meta = json!({"sessionId": "one", "x-codex-turn-metadata": turn});
    let started =
        session.ok("new", json!({"title": "Fix", "category": "maintenance", "start": true}));
    let id = started.split(':').next().unwrap();
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    assert!(side.item(id)["owner"].as_str().unwrap().starts_with("codex-"));
    side.with_var("CODEX_SESSION_ID", "two").exits(1, &["close", id]);
    side.with_var("CODEX_SESSION_ID", "one").ok(&["close", id]);
}

#[test]
#[ignore = "needs the official Python client"]
fn the_official_client_works_an_item() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/official_mcp.py");
    let outcome = TestEnv::project().run("python3", &[script], "").expect(0);
    assert_eq!(outcome.stderr, "");
    outcome
        .says("14 tools")
        .says("close refused")
        .says("is complete")
        .says("brain_search ok: TASK-");
}

#[test]
fn one_server_works_in_any_worktree_of_its_repository_and_no_other() {
    let env = TestEnv::project();
    let side = env.worktree_for("side");
    let mut session = Session::open(&env, "any");
    let fix = json!({"title": "Fix", "category": "maintenance", "start": true, "dir": "../side", "wait_for_previous": true});
    assert!(session.ok("new", fix).ends_with(r#","dir":"../side"}`."#));
    insta::assert_snapshot!(masked(&session.refused("close", json!({}))), @"
    no item is started here
    hint: W-[ID] is started in [TMP]/side; work there, or call `start {}` for another
    ");
    assert!(session.ok("list", json!({"all": true})).ends_with("/side)"));
    assert_eq!((env.ids(&["list", "--here"]).len(), side.ids(&["list"]).len()), (0, 1));
    assert!(session.ok("close", json!({"dir": side.root})).contains("is complete"));
    let stranger = TestEnv::project();
    for dir in [json!(stranger.root), json!("../nowhere"), json!(7)] {
        assert!(session.refused("list", json!({"dir": dir})).contains("git worktree list"));
    }
}

#[test]
fn what_hints_name_can_be_done_by_change_and_verify() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.add("W-2", &[]);
    let mut session = Session::open(&env, "any");
    let link = |id, action, other| json!({"id": id, "action": action, "blocked_by": other});
    assert!(session.ok("change", link("W-2", "link", "W-1")).contains("waits for W-1"));
    session.ok("change", link("W-2", "unlink", "W-1"));
    session.ok("change", link("W-1", "link", "W-2"));
    insta::assert_snapshot!(masked(&session.refused("change", link("W-1", "unlink", "W-2"))), @"
    only a person may unlink the blocker of a started item
    hint: ask the user to run `sprag link W-1 --blocked-by W-2 --remove` (a person's command, with no tool) in their own terminal
    ");
    env.ok(&["link", "W-1", "--blocked-by", "W-2", "--remove"]);
    insta::assert_snapshot!(masked(&session.refused("change", json!({"id": "W-2", "action": "drop"}))), @"
    the reason is empty
    hint: say why with `reason`
    ");
    session.ok("close", json!({"id": "W-1"}));
    for (id, action, outcome) in
        [("W-2", "drop", "archived"), ("W-1", "amend", "implement"), ("W-1", "park", "parked")]
    {
        assert!(
            session
                .ok("change", json!({"id": id, "action": action, "reason": "Why?"}))
                .contains(outcome)
        );
    }
    assert!(session.ok("verify", json!({})).contains("verified"));
    env.add("W-3", &[]);
    env.edit(&env.work_file("W-3"), "status: active", "status: complete");
    insta::assert_snapshot!(masked(&session.refused("verify", json!({}))), @r#"
    W-3 complete: Item W-3
    W-2 archived (Why?): Item W-2
    W-1 in implement: Item W-1
    went back: W-1: to implement: Why?
    ran: `sh run.sh` passes
    error[ungated]: docs/work/WORK-W-3-item-w-3.md:5: W-3 is complete with no passed gate for backlog, plan, implement, close
      restore `status: active`, then call `close {"id":"W-3"}` or `change {"action":"drop","id":"W-3","reason":"R"}`
    3 items checked against [HASH]: 1 error, 0 warnings, with 1 item still open
    "#);
}

#[test]
fn the_calls_that_hints_suggest_work_as_they_are_written() {
    let env = TestEnv::project();
    let mut session = Session::open(&env, "any");
    let nothing = session.refused("start", json!({}));
    session.follow(&nothing, "new");
    let unknown = session.refused("show", json!({"id": "zzzzzzzzzzzz"}));
    assert!(session.follow(&unknown, "list").contains("TITLE"));

    env.add("W-1", &["--category", "bugfix"]);
    let started = session.ok("start", json!({"id": "W-1"}));
    env.write("tests/name.sh", NEW_TEST);
    let coding = session.follow(&started, "next");
    assert!(session.follow(&coding, "note").contains("Q-1"));
    env.write("tests/name.sh", "true\n");
    let frozen = session.refused("next", json!({}));
    session.follow(&frozen, "enter");
    env.write("tests/name.sh", NEW_TEST);
    let coding = session.ok("next", json!({}));
    env.write("src/greet.sh", NEW_CODE);
    assert!(session.follow(&coding, "close").contains("W-1 is complete"));
    let closed = session.refused("start", json!({"id": "W-1"}));
    assert!(session.follow(&closed, "change").contains("implement"));

    session.ok("note", json!({"text": "Which port?", "kind": "unknown", "blocking": true}));
    let advice = session.ok("assess", json!({}));
    session.follow(&advice, "new");
    assert_eq!(env.item("W-1")["status"], "blocked");
}

#[test]
fn a_command_that_no_tool_does_is_said_to_be_so() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.add("W-2", &[]);
    let mut session = Session::open(&env, "any");
    session.ok("start", json!({"id": "W-1"}));
    env.write_plan("W-1");
    let hint = |answer: String| answer.lines().last().unwrap().to_owned();
    insta::assert_snapshot!(hint(session.refused("next", json!({}))), @r#"hint: ask the user to review it and run `sprag approve W-1` (a person's command, with no tool); then call `next {"id":"W-1"}`"#);
    let link = |action| json!({"id": "W-1", "action": action, "blocked_by": "W-2"});
    session.ok("change", link("link"));
    insta::assert_snapshot!(hint(session.refused("change", link("unlink"))), @"hint: ask the user to run `sprag link W-1 --blocked-by W-2 --remove` (a person's command, with no tool) in their own terminal");
    env.remove(".sprag/config.yaml");
    insta::assert_snapshot!(hint(session.refused("list", json!({}))), @"hint: run `sprag init` (shell only, with no tool)");
}

#[test]
fn a_command_in_the_users_own_text_stays_as_it_is() {
    const TITLE: &str = "Explain `sprag next` better";
    let env = TestEnv::project();
    env.ok(&["config", "test", "echo 'error: try `sprag start`'; false"]);
    env.ok(&["new", TITLE, "--id", "W-1", "-c", "maintenance", "--body", "Run: sprag start"]);
    let mut session = Session::open(&env, "any");
    session.expects_quotes = true;
    let note = json!({"title": TITLE, "body": "Explain it better.", "unanswered": ["Why?"]});
    session.ok("brain_deposit", note);
    assert!(session.ok("list", json!({})).contains(TITLE));
    let started = session.ok("start", json!({}));
    assert!(started.contains(TITLE) && started.contains("Then call `close {"), "{started}");
    assert!(session.ok("show", json!({})).ends_with("Run: sprag start"));
    assert!(session.ok("assess", json!({})).contains(TITLE));
    assert!(session.ok("brain_search", json!({"query": "explain"})).contains(TITLE));
    assert!(session.refused("close", json!({})).contains("    error: try `sprag start`\n"));
}
