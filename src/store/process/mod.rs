//! Runs a project's shell command with a time limit. When it ends, for any reason, so does its
//! whole process group. `stream` is for an agent's session, and `table` looks at other processes.
//! `unix` and `windows` each hold what differs between systems.

pub mod stream;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
pub mod table;

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use self::system::shell;
use self::system::{Group, PREAMBLE};
use super::git::HOOK_VARIABLES;
use super::progress::Progress;
use super::text::clip;
use super::time::show_duration;

/// Why a command did not run. The program may be one that a script of the command starts.
pub const NOT_FOUND: &str = "needs a program that was not found";

/// Output beyond this is dropped from its middle.
const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// How long output is still read after the command's end, since a daemon may keep the pipe open.
const DRAIN: Duration = Duration::from_millis(300);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ends every command, present and future. Returns whether that had been asked before.
pub fn interrupt() -> bool {
    IS_INTERRUPTED.swap(true, Ordering::SeqCst)
}

/// Lets commands run again.
pub fn end_interrupt() {
    IS_INTERRUPTED.store(false, Ordering::SeqCst);
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::SeqCst)
}

pub struct Job<'a> {
    pub command: &'a str,
    pub folder: &'a Path,
    /// The way for users' text to reach a command.
    pub env: &'a [(String, String)],
    pub timeout: Duration,
    /// With input, only stdout is kept, since it is then the command's answer.
    pub input: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// Not found, timed out or killed: neither a pass nor a failure. It holds the reason.
    DidNotRun(String),
}

#[derive(Debug)]
pub struct Run {
    pub ending: Ending,
    /// Stdout and stderr together, without colour codes.
    pub output: String,
}

pub fn run(job: &Job<'_>, progress: &dyn Progress) -> Run {
    progress.begin(&clip(job.command, 60), None);

    let run = watch(job, progress).unwrap_or_else(|cause| Run {
        ending: Ending::DidNotRun(format!("could not be started: {cause}")),
        output: String::new(),
    });
    progress.end();
    run
}

fn watch(job: &Job<'_>, progress: &dyn Progress) -> std::io::Result<Run> {
    let (mut child, group, chunks) = start(job)?;
    let started = Instant::now();
    let mut output: Vec<u8> = Vec::new();
    let ending = loop {
        match chunks.recv_timeout(Duration::from_millis(50)) {
            Ok(chunk) => {
                let text = String::from_utf8_lossy(&chunk);
                progress.say(text.trim_end().rsplit(['\n', '\r']).next().unwrap_or(""));
                keep(&mut output, &chunk);
            }
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(Duration::from_millis(1)),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Some(status) = child.try_wait()? {
            break ending_of(status.code());
        }
        if is_interrupted() {
            break Ending::DidNotRun("was interrupted".into());
        }
        if started.elapsed() > job.timeout {
            break Ending::DidNotRun(format!("timed out after {}", show_duration(job.timeout)));
        }
    };
    group.kill(&mut child);
    let ended = Instant::now();
    while let Some(chunk) =
        DRAIN.checked_sub(ended.elapsed()).and_then(|left| chunks.recv_timeout(left).ok())
    {
        keep(&mut output, &chunk);
    }
    let output = anstream::adapter::strip_str(&String::from_utf8_lossy(&output)).to_string();
    Ok(Run { ending, output })
}

fn start(job: &Job<'_>) -> std::io::Result<(Child, Group, mpsc::Receiver<Vec<u8>>)> {
    let (mut reader, writer) = std::io::pipe()?;
    let mut shell = shell(&format!("{PREAMBLE}{}", job.command));
    shell.current_dir(job.folder).envs(job.env.iter().cloned());
    for variable in HOOK_VARIABLES {
        shell.env_remove(variable);
    }
    match job.input {
        Some(_) => shell.stdin(Stdio::piped()).stderr(Stdio::null()),
        None => shell.stdin(Stdio::null()).stderr(writer.try_clone()?),
    };
    let (mut child, group) = Group::spawn(shell.stdout(writer))?;
    if let (Some(mut stdin), Some(input)) = (child.stdin.take(), job.input.map(str::to_owned)) {
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    let (sender, chunks) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            if sender.send(buffer[..length].to_vec()).is_err() {
                break;
            }
        }
    });
    Ok((child, group, chunks))
}

fn keep(output: &mut Vec<u8>, chunk: &[u8]) {
    output.extend_from_slice(chunk);
    if output.len() > MAX_OUTPUT_BYTES {
        output.splice(MAX_OUTPUT_BYTES / 4..MAX_OUTPUT_BYTES * 3 / 4, *b"\n[output cut]\n");
    }
}

/// The shell has its own codes for a program that it could not run and for one ended by a signal.
fn ending_of(code: Option<i32>) -> Ending {
    match code {
        Some(126) => Ending::DidNotRun("is not executable".into()),
        Some(127) => Ending::DidNotRun(NOT_FOUND.into()),
        // Only Windows has codes beyond a byte, and a shell gives one only when it is ended.
        None | Some(..0 | 256.. | 129 | 130 | 137 | 143) => Ending::DidNotRun("was killed".into()),
        Some(code) => Ending::Exited(code),
    }
}
