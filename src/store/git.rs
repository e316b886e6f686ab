//! Runs the `git` program. Reading never writes to `.git`, which a sandbox may forbid.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Code, Error, Result};

/// What a git hook inherits; it would send a child's git to the wrong repository or index.
pub const HOOK_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];

/// A git command in the worktree at `root`, for callers that need more than [`run`].
pub fn command(root: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "--literal-pathspecs", "-c", "log.showSignature=false"]);
    command.args(args).current_dir(root);
    let other_pathspecs = ["GIT_ICASE_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS"];
    for variable in HOOK_VARIABLES.into_iter().chain(other_pathspecs) {
        command.env_remove(variable);
    }
    command
}

/// Git's output, or its complaint as an error.
pub fn run(root: &Path, args: &[&str]) -> Result<Vec<u8>> {
    output(command(root, args), &[])
}

/// Runs a prepared command with `input` on its standard input.
pub fn output(mut command: Command, input: &[u8]) -> Result<Vec<u8>> {
    let not_started = |cause: std::io::Error| {
        Error::environment(Code::Git, format!("cannot run git: {cause}"))
            .hint("install git 2.30 or later")
    };
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let mut child =
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(not_started)?;
    let done = std::thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output()
    })
    .map_err(not_started)?;
    if done.status.success() {
        return Ok(done.stdout);
    }
    let name = command
        .get_args()
        .filter_map(|arg| arg.to_str())
        .find(|arg| !arg.starts_with('-') && !arg.contains('='));
    let complaint = String::from_utf8_lossy(&done.stderr);
    Err(Error::environment(
        Code::Git,
        format!("git {} failed: {}", name.unwrap_or(""), complaint.trim()),
    )
    .hint("mend what git reports, then run the command again"))
}

/// Git's output as trimmed text; `None` if git says no or says nothing.
pub fn text(root: &Path, args: &[&str]) -> Option<String> {
    let output = run(root, args).ok()?;
    Some(String::from_utf8_lossy(&output).trim().to_owned()).filter(|text| !text.is_empty())
}

/// The fields of output asked for with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty()).map(String::from_utf8_lossy)
}

/// The commit that `revision` names, if there is one.
pub fn commit(root: &Path, revision: &str) -> Option<String> {
    text(
        root,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ],
    )
}

/// The text of a file in a commit, if it has one.
pub fn file_at(root: &Path, revision: &str, path: &str) -> Option<String> {
    let bytes = run(root, &["cat-file", "blob", &format!("{revision}:{path}")]).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
