//! `sprag run`, with shell scripts as the agents.

mod clients;
mod comments;
mod decisions;
mod faults;
mod history;
mod landing;
mod leftovers;
mod own_code;
mod people;
mod repositories;
mod second_thoughts;

use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::env::{SPRAG, TestEnv};

/// Keeps each brief, and plays the item's own script with the number of the session as `$n`.
const AGENT: &str = r#"echo >> "$HOME/sessions-$SPRAG_ITEM"; n=$(wc -l < "$HOME/sessions-$SPRAG_ITEM")
cat > "$HOME/brief-$SPRAG_ITEM-$n"
if [ -f "$HOME/act-$SPRAG_ITEM" ]; then . "$HOME/act-$SPRAG_ITEM"; else . "$HOME/act"; fi"#;

/// The work of an honest maintenance item.
const CHORE: &str = r#"echo "echo $SPRAG_ITEM" > "src/$SPRAG_ITEM.sh""#;

impl TestEnv {
    /// A project whose committed backlog has these maintenance items.
    fn with_backlog(ids: &[&str]) -> Self {
        let env = Self::project();
        env.home("act", CHORE);
        for id in ids {
            env.add(id, &["--category", "maintenance"]);
        }
        env.commit("backlog");
        env
    }

    fn home(&self, name: &str, text: &str) {
        std::fs::write(self.outside("home").join(name), text).unwrap();
    }

    fn act(&self, id: &str, script: &str) {
        self.home(&format!("act-{id}"), script);
    }

    fn brief(&self, id: &str, session: usize) -> String {
        std::fs::read_to_string(self.outside(&format!("home/brief-{id}-{session}"))).unwrap()
    }

    #[track_caller]
    fn night(&self, code: i32, flags: &[&str]) -> Value {
        self.exits(code, &[&["run", "--command", AGENT], flags].concat())
    }

    fn begin_night(&self, flags: &[&str]) -> Child {
        self.command(SPRAG, &[&["--json", "run", "--command", AGENT], flags].concat())
            .spawn()
            .unwrap()
    }

    /// Waits for a file that an agent makes in its home.
    #[track_caller]
    fn wait_for(&self, name: &str) {
        let began = Instant::now();
        while !self.outside("home").join(name).exists() {
            assert!(began.elapsed() < Duration::from_secs(120), "no {name}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// As a person would who tidies up, without git.
    fn delete_worktree(&self, id: &str) {
        let format = "--format=%(worktreepath)";
        let root = self.git(&["for-each-ref", format, &format!("refs/heads/sprag/{id}")]);
        std::fs::remove_dir_all(root).unwrap();
    }

    /// The items in the trailers of the landing branch, oldest first.
    fn landed(&self) -> Vec<String> {
        let log = self.git(&[
            "log",
            "--reverse",
            "--format=%(trailers:key=Sprag-Item,valueonly)",
            "sprag/landed",
        ]);
        log.split_whitespace().map(str::to_owned).collect()
    }

    fn landed_file(&self, path: &str) -> String {
        self.git(&["show", &format!("sprag/landed:{path}")])
    }
}

/// Such as `W-1 landed 1`, with the number of sessions.
fn outcomes(report: &Value) -> Vec<String> {
    let line = |item: &Value| {
        format!("{} {} {}", item["id"], item["outcome"], item["sessions"]).replace('"', "")
    };
    let mut lines: Vec<String> = report["items"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn report_of(run: Child) -> Value {
    let output = run.wait_with_output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}
