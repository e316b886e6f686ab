//! TOUR

use super::{Merged, Sides};
use crate::error::{Code, Error, Result};
use crate::store::git;

pub fn merge_lines(texts: Sides<&str>, marker_size: usize) -> Result<Merged> {
    let run = || {
        let folder = tempfile::tempdir()?;
        for (name, text) in [("ours", texts.ours), ("base", texts.base), ("theirs", texts.theirs)] {
            std::fs::write(folder.path().join(name), text)?;
        }
        let size = format!("--marker-size={marker_size}");
        git::command(folder.path(), &["merge-file", "-p", &size, "ours", "base", "theirs"]).output()
    };
    let failed = |why: &dyn std::fmt::Display| {
        Error::environment(Code::Git, format!("git merge-file failed: {why}"))
    };
    let output = run().map_err(|cause| failed(&cause))?;
    // Its status is the number of conflicts.
    match output.status.code() {
        Some(conflicts @ 0..=127) => Ok(Merged {
            text: String::from_utf8_lossy(&output.stdout).into(),
            is_clean: conflicts == 0,
        }),
        _ => Err(failed(&String::from_utf8_lossy(&output.stderr).trim())),
    }
}
