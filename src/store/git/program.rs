//! Starts the `git` program, and splits its output.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Code, Error, Result};
use crate::store::names;

/// What a git hook inherits; it would send a child's git to the wrong repository or index.
pub const HOOK_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];

/// These override the user's settings that would change git's answers.
const SETTINGS: [&str; 5] = [
    "log.showSignature=false",
    // It would take a new file for the one that it was copied from.
    "log.follow=false",
    "log.showRoot=true",
    "i18n.logOutputEncoding=UTF-8",
    // A recorded resolution would hide a conflict that has to be shown.
    "rerere.enabled=false",
];

/// Paths are taken literally, unless the arguments begin with this.
pub(super) const WITH_PATTERNS: &str = "--no-literal-pathspecs";

/// Keeps any git that `program` starts away from the user's settings and from a calling hook's
/// repository, and has it commit under the given name.
pub fn isolate(program: &mut Command, name: &str, email: &str) {
    for variable in HOOK_VARIABLES {
        program.env_remove(variable);
    }
    program.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        program.env(format!("GIT_{role}_NAME"), name).env(format!("GIT_{role}_EMAIL"), email);
    }
}

/// The folder of git's own programs.
#[cfg(windows)]
pub fn programs_folder() -> Option<std::path::PathBuf> {
    text(Path::new("."), &["--exec-path"]).map(Into::into)
}

/// A git command in the worktree at `root`, for callers that need more than [`run`].
pub(super) fn command(root: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "--literal-pathspecs"]);
    for setting in SETTINGS {
        command.args(["-c", setting]);
    }
    command.args(args.iter().map(|arg| names::to_os(arg))).current_dir(root);
    let other_pathspecs = ["GIT_ICASE_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS"];
    for variable in HOOK_VARIABLES.into_iter().chain(other_pathspecs) {
        command.env_remove(variable);
    }
    command
}

/// A command on the index that the calling hook was given, which inside `git commit` may be a
/// temporary one.
pub(super) fn command_on_hook_index(root: &Path, args: &[&str]) -> Command {
    let mut command = command(root, args);
    if let Some(index) = std::env::var_os("GIT_INDEX_FILE").filter(|index| !index.is_empty()) {
        command.env("GIT_INDEX_FILE", std::path::absolute(&index).map_or(index, Into::into));
    }
    command
}

/// Git's output, or its complaint as an error.
pub(super) fn run(root: &Path, args: &[&str]) -> Result<Vec<u8>> {
    output(command(root, args), &[])
}

/// Runs git on every path but the Markdown files under `folders`.
pub(super) fn run_without_markdown_in(
    root: &Path,
    args: &[&str],
    folders: &[&str],
) -> Result<Vec<u8>> {
    let mut command = command(root, &[&[WITH_PATTERNS], args, &["--", "."]].concat());
    for folder in folders {
        // Without `glob` a star crosses folders, and git compares only the two ends.
        command.arg(format!(":(exclude){folder}/*.md"));
    }
    output(command, &[])
}

/// Runs a prepared command with `input` on its standard input.
pub(super) fn output(mut command: Command, input: &[u8]) -> Result<Vec<u8>> {
    let folder = command.get_current_dir().map(Path::to_owned);
    let not_started = |cause: std::io::Error| match folder.as_ref().filter(|it| !it.exists()) {
        // The system gives the same error for a missing folder as for a missing program.
        Some(gone) => Error::environment(Code::Git, format!("{} is gone", gone.display()))
            .hint("run the command again"),
        None => Error::environment(Code::Git, format!("cannot run git: {cause}"))
            .hint("install git 2.30 or later"),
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
    if done.status.code().is_none() {
        let message = format!("git {} was stopped by a signal", name.unwrap_or(""));
        return Err(Error::environment(Code::Git, message).hint("run the command again"));
    }
    let complaint = String::from_utf8_lossy(&done.stderr);
    Err(Error::environment(
        Code::Git,
        format!("git {} failed: {}", name.unwrap_or(""), complaint.trim()),
    )
    .hint("mend what git reports, then run the command again"))
}

/// Git's output as trimmed text; `None` if git says no or says nothing.
pub(super) fn text(root: &Path, args: &[&str]) -> Option<String> {
    let output = run(root, args).ok()?;
    Some(String::from_utf8_lossy(&output).trim().to_owned()).filter(|text| !text.is_empty())
}

/// The fields of output asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty()).map(names::from_bytes)
}

/// Runs a command that has `-z` among its arguments, and returns the fields.
pub(super) fn list(root: &Path, args: &[&str]) -> Result<Vec<String>> {
    Ok(fields(&run(root, args)?).map(String::from).collect())
}
