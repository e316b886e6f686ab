//! `init --agent` and `init --undo`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::env::TestEnv;
use crate::project::NEW_TEST;

pub const WIRE_ALL: [&str; 3] = ["init", "--agent", "claude,codex,gemini"];

/// Every file of the worktree, with git's hooks and excludes, but for sprag's disposable state.
pub fn snapshot(env: &TestEnv) -> BTreeMap<String, String> {
    fn walk(root: &Path, folder: &Path, found: &mut BTreeMap<String, String>) {
        for entry in std::fs::read_dir(folder).into_iter().flatten() {
            let path = entry.unwrap().path();
            let name = path.strip_prefix(root).unwrap().display().to_string();
            if path.is_file() {
                found.insert(name, String::from_utf8_lossy(&std::fs::read(path).unwrap()).into());
            } else if name != ".git" && name != ".sprag/local" {
                found.insert(name, "a folder".into());
                walk(root, &path, found);
            }
        }
    }
    let mut found = BTreeMap::new();
    for folder in ["", ".git/hooks", ".git/info"] {
        walk(&env.root, &env.path(folder), &mut found);
    }
    found.insert(".git/config".into(), env.git(&["config", "--local", "--list"]));
    found
}

/// A repository whose user has settings of their own for every client.
pub fn with_own_settings() -> TestEnv {
    let env = TestEnv::git_only();
    let hook = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}"#;
    let claude = format!(
        "{{\r\n\t\"permissions\": {{\"allow\": [\"Bash(ls)\"]}},\r\n\t\"hooks\": {{\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{hook}\r\n\t\t]\r\n\t}}\r\n}}\r\n"
    );
    env.write(".claude/settings.json", claude);
    env.write(".claude/agents/mine.md", "mine\n");
    env.write(".mcp.json", r#"{"mcpServers":{"other":{"command":"other"}}}"#);
    env.write(
        ".codex/config.toml",
        "# mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"o\"",
    );
    env.write(".gemini/settings.json", "{\n    \"theme\": \"dark\" // easy, on the eyes\n}\n");
    env.write("CLAUDE.md", "# Rules\n\nBe brief.");
    env.write("AGENTS.md", "Be kind.\r\n");
    env.commit("settings");
    env
}

impl TestEnv {
    /// The same repository on a machine where sprag is not installed.
    pub fn without_sprag(&self) -> Self {
        let path = std::env::var_os("PATH").unwrap();
        let folders = std::env::split_paths(&path).filter(|folder| !folder.join("sprag").is_file());
        self.with_var("PATH", std::env::join_paths(folders).unwrap().to_str().unwrap())
    }
}

fn json_in(env: &TestEnv, path: &str) -> Value {
    serde_json::from_str(&env.read(path)).unwrap()
}

#[test]
fn wiring_merges_repeats_to_the_byte_and_is_undone_to_the_byte() {
    let env = with_own_settings();
    let before = snapshot(&env);
    env.ok(&WIRE_ALL);
    let settings = json_in(&env, ".claude/settings.json");
    assert_eq!(settings["permissions"]["allow"][0], "Bash(ls)");
    assert_eq!(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"], "mine");
    assert!(settings["hooks"]["PreToolUse"][1].to_string().contains("sprag hook claude"));
    assert!(!env.read(".claude/settings.json").replace("\r\n", "").contains('\n'));
    let servers = &json_in(&env, ".mcp.json")["mcpServers"];
    assert!(servers["other"].is_object() && servers["sprag"]["args"][0] == "mcp");
    assert!(env.read(".gemini/settings.json").contains("\"dark\", // easy, on the eyes\n"));
    assert!(env.read("CLAUDE.md").starts_with("# Rules\n\nBe brief.\n<!-- sprag:begin -->"));
    for name in ["investigation", "monitor", "clarification", "research", "analysis"] {
        for (client, extension) in [("claude", "md"), ("codex", "toml"), ("gemini", "md")] {
            assert!(env.path(&format!(".{client}/agents/sprag-{name}.{extension}")).is_file());
        }
    }
    assert!(!env.git(&["status", "--porcelain", "-uall"]).contains("settings.local.json"));

    let wired = snapshot(&env);
    let again = env.ok(&WIRE_ALL);
    assert_eq!(snapshot(&env), wired);
    assert_eq!(format!("{}{}", again["created"], again["updated"]), "[][]");
    env.ok(&["init", "--undo"]);
    assert_eq!(snapshot(&env), before);
    env.sprag(&["init", "--undo"]).expect(0).says("nothing to undo");
}

#[test]
fn undo_is_a_persons_and_keeps_the_work_and_later_settings() {
    let env = TestEnv::project();
    env.ok(&WIRE_ALL);
    env.add("W-1", &["--start"]);
    let (work, plan) = (env.work_file("W-1"), env.document("W-1", "plan"));
    env.edit(
        ".claude/settings.json",
        "\"timeout\": 30\n",
        "\"timeout\": 30\n}, {\"command\": \"mine\"\n",
    );
    env.write(".claude/agents/sprag-research.md", "my own words for sprag\n");
    env.ok(&WIRE_ALL);
    assert_eq!(env.agent().exits(1, &["init", "--undo"])["error"]["code"], "person-only");

    env.write(".sprag/config.yaml", "broken: [\n");
    env.edit(".sprag/workflow.yaml", "min_length: 100", "min_length: 5");
    assert_eq!(env.exits(1, &["init", "--undo"])["error"]["code"], "unconfirmed");
    env.ok(&["init", "--undo", "--yes"]);
    assert!(env.path(&work).exists() && env.path(&plan).exists());
    assert_eq!(
        json_in(&env, ".claude/settings.json").to_string(),
        r#"{"hooks":{"SessionStart":[{"hooks":[{"command":"mine"}]}]}}"#
    );
    assert_eq!(env.read(".claude/agents/sprag-research.md"), "my own words for sprag\n");
    for path in [".sprag", ".codex", ".gemini", ".mcp.json", "CLAUDE.md", ".git/hooks/pre-commit"] {
        assert!(!env.path(path).exists(), "{path} is left");
    }
}

#[test]
fn one_client_is_unwired_and_the_others_keep_what_they_read() {
    let env = TestEnv::project();
    env.write("AGENTS.md", "Be kind.\n");
    env.ok(&["init", "--agent", "claude"]);
    assert!(!env.path("CLAUDE.md").exists(), "it would hide AGENTS.md from Claude");
    let with_claude = snapshot(&env);
    env.ok(&["init", "--agent", "codex"]);
    env.ok(&["init", "--undo", "--agent", "codex"]);
    assert_eq!(snapshot(&env), with_claude);
}

#[test]
fn a_broken_settings_file_is_named_and_nothing_is_written() {
    let mut said = String::new();
    for (path, text) in [
        (".gemini/settings.json", "{\n\"a\": 1,,\n}"),
        (".mcp.json", "{\n\n\"mcpServers\": []}"),
        (".codex/hooks.json", "[]"),
        (".codex/config.toml", "a = 1\nb = \n"),
        (".codex/config.toml", "\nmcp_servers = {}\n"),
        ("GEMINI.md", "<!-- sprag:begin -->\nmine\n"),
    ] {
        let env = TestEnv::git_only();
        env.write(path, text);
        let before = snapshot(&env);
        said += &env.sprag(&WIRE_ALL).refusal(2);
        assert_eq!(snapshot(&env), before);
    }
    insta::assert_snapshot!(said, @"
    error: .gemini/settings.json:2: is not valid JSON: Unexpected token in object
    hint: mend line 2 of .gemini/settings.json, then run the command again
    error: .mcp.json:3: `mcpServers` must be an object
    hint: mend line 3 of .mcp.json, then run the command again
    error: .codex/hooks.json:1: must be a JSON object
    hint: mend .codex/hooks.json, then run the command again
    error: .codex/config.toml:2: is not valid TOML: string values must be quoted, expected literal string
    hint: mend line 2 of .codex/config.toml, then run the command again
    error: .codex/config.toml:2: write `mcp_servers` as `[mcp_servers.NAME]` tables
    hint: mend line 2 of .codex/config.toml, then run the command again
    error: GEMINI.md:1: `<!-- sprag:begin -->` has no `<!-- sprag:end -->` after it
    hint: mend GEMINI.md, then run the command again
    ");
    insta::assert_snapshot!(TestEnv::git_only().sprag(&["init", "--agent", "cluade"]).refusal(2), @"
    error: there is no agent `cluade`
    hint: did you mean `claude`?
    ");
}

#[cfg(unix)]
#[test]
fn links_are_kept_and_never_followed_out_of_the_repository() {
    let env = TestEnv::git_only();
    env.write("AGENTS.md", "Be kind.\n");
    std::os::unix::fs::symlink("AGENTS.md", env.path("CLAUDE.md")).unwrap();
    std::fs::create_dir(env.outside("dotfiles")).unwrap();
    std::os::unix::fs::symlink(env.outside("dotfiles"), env.path(".gemini")).unwrap();
    env.sprag(&WIRE_ALL).expect(0).says(".gemini/settings.json links out of the repository");
    assert_eq!(std::fs::read_dir(env.outside("dotfiles")).unwrap().count(), 0);
    assert_eq!(env.read("CLAUDE.md").matches("sprag:begin").count(), 1);
    env.ok(&["init", "--undo"]);
    assert!(env.path("CLAUDE.md").is_symlink());
    assert_eq!(env.read("CLAUDE.md"), "Be kind.\n");
}

#[cfg(unix)]
#[test]
fn every_hook_is_silent_where_sprag_is_not_installed() {
    let env = TestEnv::git_only();
    env.ok(&WIRE_ALL);
    let teammate = env.without_sprag();
    let mut commands = vec![". .git/hooks/pre-commit".to_owned()];
    for path in [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"] {
        let hooks = json_in(&env, path)["hooks"].take();
        let groups = hooks.as_object().unwrap().values();
        commands
            .extend(groups.map(|group| group[0]["hooks"][0]["command"].as_str().unwrap().into()));
    }
    for command in commands {
        let outcome = teammate.run("/bin/sh", &["-ec", &command], "{}").expect(0);
        assert_eq!(outcome.stdout + &outcome.stderr, "");
    }
}

#[test]
fn wiring_is_no_change_of_an_open_item() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    env.ok(&WIRE_ALL);
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["check", "W-1"]);
    env.commit("wire the agents");
    env.ok(&["check", "W-1"]);
    env.edit(".mcp.json", "\"mcp\"", "\"an edit of the item's own\"");
    assert_eq!(env.refused(&["next", "W-1"]), ["paths"]);
}

#[test]
fn undo_leaves_a_server_that_the_user_wrote() {
    let env = TestEnv::git_only();
    let server = r#"{"mcpServers": {"sprag": {"command": "/opt/sprag", "args": ["mcp"]}}}"#;
    env.write(".mcp.json", server);
    env.write(".gemini/settings.json", server);
    let before = snapshot(&env);
    env.ok(&WIRE_ALL);
    env.ok(&["init", "--undo"]);
    assert_eq!(snapshot(&env), before);
}

#[test]
fn every_client_gets_the_skills() {
    let env = TestEnv::project();
    env.ok(&WIRE_ALL);
    for client in ["claude", "codex", "gemini"] {
        for name in ["enter-node", "exit-node", "close", "brain-deposit", "brain-status"] {
            assert!(env.path(&format!(".{client}/skills/sprag-{name}/SKILL.md")).is_file());
        }
    }
}

#[test]
fn claudes_monitor_alone_is_limited_to_tools_that_do_not_edit() {
    let env = TestEnv::git_only();
    env.ok(&WIRE_ALL);
    assert!(env.read(".claude/agents/sprag-monitor.md").contains("\ntools: Bash, Read\n---\n"));
    for path in [".claude/agents/sprag-investigation.md", ".gemini/agents/sprag-monitor.md"] {
        assert!(!env.read(path).contains("tools:"), "{path}");
    }
}

#[test]
fn the_research_subagents_way_to_file_a_question_runs() {
    let env = TestEnv::project();
    let text = include_str!("../../assets/agents/subagents/research.md");
    let command = text.split('`').find(|part| part.starts_with("sprag brain question")).unwrap();
    env.ok(&command.split(' ').skip(1).collect::<Vec<_>>());
}

#[test]
fn a_missing_test_command_is_warned_of_only_where_a_gate_needs_it() {
    let warning = "nothing can leave implement";
    TestEnv::git_only().sprag(&["init"]).expect(0).says(warning);
    let env = TestEnv::git_only();
    let bindings =
        "nodes:\n  backlog:\n  implement:\n    exit_criteria:\n      - command: 'true'\n";
    env.write(".claude/config/node-cycle-bindings.yaml", bindings);
    assert!(!env.sprag(&["init"]).expect(0).stdout.contains(warning));
}
