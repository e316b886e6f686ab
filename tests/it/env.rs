//! A sealed temporary repository, and the outcome of running something in it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use regex_lite::Regex;
use serde_json::Value;
use tempfile::TempDir;

pub const SPRAG: &str = env!("CARGO_BIN_EXE_sprag");

/// Clones share the repository, so one can play a person and another an agent.
#[derive(Clone)]
pub struct TestEnv {
    scratch: Arc<TempDir>,
    pub root: PathBuf,
    vars: BTreeMap<String, String>,
}

impl TestEnv {
    /// An empty git repository. No variable of the developer's shell reaches it but `PATH`.
    pub fn git_only() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = real(scratch.path());
        let (root, home) = (base.join("repo"), base.join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        let identity = "[user]\nname = tester\nemail = tester@example.invalid\n";
        let settings = "[init]\ndefaultBranch = main\ntemplateDir =\n[maintenance]\nauto = false\n";
        fs::write(home.join(".gitconfig"), format!("{identity}{settings}")).unwrap();
        let bin = Path::new(SPRAG).parent().unwrap().display();
        let separator = if cfg!(windows) { ';' } else { ':' };
        let mut vars = BTreeMap::from([
            ("PATH".into(), format!("{bin}{separator}{}", std::env::var("PATH").unwrap())),
            ("HOME".into(), home.display().to_string()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ]);
        // Programs on Windows do not work without these.
        for name in ["SystemRoot", "PATHEXT", "TEMP"].into_iter().filter(|_| cfg!(windows)) {
            vars.extend(std::env::var(name).map(|value| (name.to_owned(), value)));
        }
        let env = Self { scratch: Arc::new(scratch), root, vars };
        env.git(&["init", "-q"]);
        env
    }

    /// A git repository with an empty config, so every setting has its default.
    pub fn with_default_config() -> Self {
        let env = Self::git_only();
        env.write(".sprag/config.yaml", "version: 1\n");
        env
    }

    /// A folder beside the repository.
    pub fn outside(&self, name: &str) -> PathBuf {
        real(self.scratch.path()).join(name)
    }

    /// The same environment with another working directory, such as a second worktree.
    pub fn at(&self, root: impl AsRef<Path>) -> Self {
        Self { root: self.root.join(root), ..self.clone() }
    }

    pub fn with_var(&self, name: &str, value: &str) -> Self {
        let mut env = self.clone();
        env.vars.insert(name.into(), value.into());
        env
    }

    /// The same repository as seen from an agent's shell.
    pub fn agent(&self) -> Self {
        self.with_var("CLAUDECODE", "1").with_var("CLAUDE_CODE_SESSION_ID", "session-1")
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).env_clear().envs(&self.vars);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, program: &str, args: &[&str], input: &str) -> Outcome {
        let mut child = self.command(program, args).stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        Outcome {
            command: format!("{program} {}", args.join(" ")),
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub fn sprag(&self, args: &[&str]) -> Outcome {
        self.run(SPRAG, args, "")
    }

    /// Runs sprag with `--json`, expects success, and returns the object.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        self.exits(0, args)
    }

    /// Runs sprag with `--json`, expects this exit status, and returns the object.
    #[track_caller]
    pub fn exits(&self, code: i32, args: &[&str]) -> Value {
        let answer = self.sprag(&[&["--json"], args].concat()).expect(code).json();
        assert_eq!(answer["success"], code == 0, "{answer:#}");
        answer
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args, "").expect(0).stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|e| panic!("{relative}: {e}"))
    }

    pub fn write(&self, relative: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    /// Replaces the first `old` in a file, which must hold it.
    #[track_caller]
    pub fn edit(&self, relative: &str, old: &str, new: &str) {
        let text = self.read(relative);
        assert!(text.contains(old), "{relative} has no {old:?}:\n{text}");
        self.write(relative, text.replacen(old, new, 1));
    }

    pub fn remove(&self, relative: &str) {
        let path = self.path(relative);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }
}

/// As sprag and git spell it.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap().to_str().unwrap().trim_start_matches(r"\\?\").into()
}

/// Without what differs from run to run.
pub fn masked(text: &str) -> String {
    const MASKS: [(&str, &str); 7] = [
        (r"[^\s'`(]*/\.tmp\w{6}", "[TMP]"),
        (r"\b([A-Z]+-)[0-9a-z]{6}\b", "$1[ID]"),
        (r"\b[0-9a-f]{7,64}\b", "[HASH]"),
        (r"\b20\d\d-\d\d-\d\d(T[\d:.]+Z)?", "[DATE]"),
        (r"\(\S+ so far\)", "([TIME] so far)"),
        (r"another clone on \S+", "another clone on [HOST]"),
        (r"(?m) +$", ""),
    ];
    let mut text = text.to_owned();
    for (pattern, mask) in MASKS {
        text = Regex::new(pattern).unwrap().replace_all(&text, mask).into_owned();
    }
    text
}

/// A refusal without the lines that it quotes from a real tool, which change with the tool's version.
pub fn unquoted(refusal: &str) -> String {
    refusal
        .lines()
        .filter(|line| !line.starts_with("    "))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[derive(Debug)]
pub struct Outcome {
    command: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    /// Expects this status, and gives both streams for a snapshot.
    #[track_caller]
    pub fn refusal(self, code: i32) -> String {
        let outcome = self.expect(code);
        masked(&(outcome.stdout + &outcome.stderr))
    }

    /// Expects `text` on either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(said.contains(text), "`{}` did not say {text:?}:\n{said}", self.command);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|e| panic!("{e}: {self:#?}"))
    }
}
