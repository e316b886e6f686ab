//! Lets a test stop a command at any write. A release build has none of this.
//!
//! `SPRAG_FAIL_POINT=ACTION:N` acts at the Nth point that the process reaches: `kill` ends it as
//! `kill -9` would, `error` fails that write, `full` fails every write from there on, and `wait`
//! says so on stderr and waits for the end of stdin.

#[cfg(not(debug_assertions))]
#[inline(always)]
pub fn reach() -> std::io::Result<()> {
    Ok(())
}

#[cfg(debug_assertions)]
pub fn reach() -> std::io::Result<()> {
    use std::io::{self, Write};
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicUsize, Ordering};

    static REACHED: AtomicUsize = AtomicUsize::new(0);
    static PLAN: LazyLock<Option<(String, usize)>> = LazyLock::new(|| {
        let plan = std::env::var("SPRAG_FAIL_POINT").ok()?;
        let (action, number) = plan.split_once(':')?;
        Some((action.to_owned(), number.parse().ok()?))
    });

    let Some((action, number)) = &*PLAN else { return Ok(()) };
    let reached = REACHED.fetch_add(1, Ordering::SeqCst) + 1;
    match action.as_str() {
        "full" if reached >= *number => Err(io::ErrorKind::StorageFull.into()),
        _ if reached != *number => Ok(()),
        "error" => Err(io::ErrorKind::StorageFull.into()),
        "wait" => {
            writeln!(io::stderr(), "waiting")?;
            io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
        }
        "kill" => {
            #[cfg(unix)]
            rustix::process::kill_process(
                rustix::process::getpid(),
                rustix::process::Signal::KILL,
            )?;
            std::process::abort()
        }
        _ => Ok(()),
    }
}
