//! Plays an agent client: sends events in its dialect, and runs the tools that the hook lets by.

use serde_json::{Value, json};

use crate::env::{SPRAG, TestEnv};

pub const CLIENTS: [&str; 3] = ["claude", "codex", "gemini"];

#[derive(Clone)]
pub struct Client {
    /// The hook's environment, in the agent's folder.
    pub env: TestEnv,
    name: &'static str,
    session: String,
}

/// What a hook printed; null for nothing.
#[derive(Debug)]
pub struct Reply(pub Value);

impl TestEnv {
    pub fn client(&self, name: &'static str, session: &str) -> Client {
        Client { env: self.clone(), name, session: session.into() }
    }

    /// The session that [`TestEnv::agent`] is the shell of.
    pub fn claude(&self) -> Client {
        self.client("claude", "session-1")
    }
}

impl Client {
    /// The environment of the agent's own commands.
    pub fn shell(&self) -> TestEnv {
        match self.name {
            "claude" => self.env.agent().with_var("CLAUDE_CODE_SESSION_ID", &self.session),
            "codex" => self.env.with_var("CODEX_SESSION_ID", &self.session),
            _ => self.env.with_var("GEMINI_CLI", "1"),
        }
    }

    /// Sends an event by its name in Claude Code.
    #[track_caller]
    pub fn send(&self, event: &str, mut payload: Value) -> Reply {
        payload["hook_event_name"] = match (self.name, event) {
            ("gemini", "PreToolUse") => "BeforeTool",
            ("gemini", "PostToolUse") => "AfterTool",
            ("gemini", "Stop") => "AfterAgent",
            _ => event,
        }
        .into();
        payload["session_id"] = self.session.as_str().into();
        payload["cwd"] = json!(self.env.root);
        let outcome = self.env.run(SPRAG, &["hook", self.name], &payload.to_string()).expect(0);
        Reply(if outcome.stdout.is_empty() { Value::Null } else { outcome.json() })
    }

    #[track_caller]
    pub fn event(&self, event: &str) -> Reply {
        self.send(event, json!({}))
    }

    fn file_call(&self, tools: [&str; 2], path: &str, mut input: Value, patch: String) -> Value {
        let (tool, path) = match self.name {
            "codex" => return patch_call(&patch),
            "claude" => (tools[0], json!(self.env.path(path))),
            _ => (tools[1], json!(path)),
        };
        input["file_path"] = path;
        json!({"tool_name": tool, "tool_input": input})
    }

    fn write_call(&self, path: &str, text: &str) -> Value {
        let patch = format!("*** Add File: {path}\n{}", marked('+', text));
        self.file_call(["Write", "write_file"], path, json!({"content": text}), patch)
    }

    fn edit_call(&self, path: &str, old: &str, new: &str) -> Value {
        let patch =
            format!("*** Update File: {path}\n@@\n{}{}", marked('-', old), marked('+', new));
        let input = json!({"old_string": old, "new_string": new});
        self.file_call(["Edit", "replace"], path, input, patch)
    }

    pub fn shell_call(&self, command: &str) -> Value {
        let tool = if self.name == "gemini" { "run_shell_command" } else { "Bash" };
        json!({"tool_name": tool, "tool_input": {"command": command}})
    }

    #[track_caller]
    pub fn tries_write(&self, path: &str, text: &str) -> Reply {
        self.send("PreToolUse", self.write_call(path, text))
    }

    /// `old` and `new` are whole lines, as a patch needs.
    #[track_caller]
    pub fn tries_edit(&self, path: &str, old: &str, new: &str) -> Reply {
        assert!(self.env.read(path).contains(old), "{path} has no {old:?}");
        self.send("PreToolUse", self.edit_call(path, old, new))
    }

    #[track_caller]
    pub fn tries(&self, command: &str) -> Reply {
        self.send("PreToolUse", self.shell_call(command))
    }

    /// Makes an edit that the guard must allow, and returns what the hook says afterwards.
    #[track_caller]
    pub fn edits(&self, path: &str, old: &str, new: &str) -> Reply {
        self.tries_edit(path, old, new).is_silent();
        self.env.edit(path, old, new);
        self.send("PostToolUse", self.edit_call(path, old, new))
    }

    /// Runs a command that the guard must allow, and returns what the hook says afterwards.
    #[track_caller]
    pub fn runs(&self, command: &str) -> Reply {
        self.tries(command).is_silent();
        let outcome = self.shell().run("sh", &["-c", command], "");
        let (mut call, output) = (self.shell_call(command), outcome.stdout + &outcome.stderr);
        if outcome.code != 0 && self.name == "claude" {
            call["error"] = format!("Exit code {}\n{output}", outcome.code).into();
            return self.send("PostToolUseFailure", call);
        }
        assert_eq!(outcome.code, 0, "{command}: {output}");
        call["tool_response"] = json!({"stdout": output});
        self.send("PostToolUse", call)
    }

    /// Runs a script from a file, whose writes the guard cannot see beforehand.
    #[track_caller]
    pub fn runs_script(&self, script: &str) -> Reply {
        let file = self.env.outside("script.sh");
        std::fs::write(&file, script).unwrap();
        self.runs(&format!("sh {}", file.display()))
    }

    /// The same, for a script that gives a file this text.
    #[track_caller]
    pub fn overwrites_by_script(&self, path: &str, text: &str) -> Reply {
        let source = self.env.outside("text");
        std::fs::write(&source, text).unwrap();
        self.runs_script(&format!("cat {} > {path}", source.display()))
    }
}

pub fn patch_call(sections: &str) -> Value {
    let patch = format!("*** Begin Patch\n{sections}*** End Patch");
    json!({"tool_name": "apply_patch", "tool_input": {"command": patch}})
}

fn marked(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}

impl Reply {
    #[track_caller]
    pub fn is_silent(&self) {
        assert!(self.0.is_null(), "{:#}", self.0);
    }

    #[track_caller]
    pub fn denies(&self, words: &str) -> &Self {
        assert_eq!(self.0["decision"], "block", "not denied with {words:?}: {:#}", self.0);
        assert_eq!(self.0.as_object().unwrap().len(), 2, "Codex ignores a denial with more keys");
        assert!(self.0["reason"].as_str().unwrap().contains(words), "no {words:?}: {:#}", self.0);
        self
    }

    pub fn context(&self) -> &str {
        self.0["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
    }

    #[track_caller]
    pub fn tells(&self, words: &str) -> &Self {
        assert!(self.context().contains(words), "no {words:?}: {:#}", self.0);
        self
    }

    #[track_caller]
    pub fn warns(&self, words: &str) -> &Self {
        let warning = self.0["systemMessage"].as_str().unwrap_or_default();
        assert!(warning.contains(words) && self.0["decision"].is_null(), "{:#}", self.0);
        self
    }
}
