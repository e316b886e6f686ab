//! Reads a JUnit XML report.

use std::path::Path;

use super::report::{Outcome, Results};

const MAX_REPORT_BYTES: u64 = 64 << 20;

/// The report's tests, or what is wrong with it, as in "is missing".
pub fn read(path: &Path) -> Result<Results, String> {
    let size = path.metadata().map_err(|_| "is missing")?.len();
    if size > MAX_REPORT_BYTES {
        return Err(format!("is over {} MiB", MAX_REPORT_BYTES >> 20));
    }
    let bytes = std::fs::read(path).map_err(|cause| format!("cannot be read ({cause})"))?;
    let text = String::from_utf8_lossy(&bytes);
    let report =
        roxmltree::Document::parse(&text).map_err(|cause| format!("is malformed ({cause})"))?;
    let mut results = Results { is_trusted: true, from_report: true, ..Results::default() };
    for case in report.descendants().filter(|node| node.has_tag_name("testcase")) {
        let has = |tag: &str| case.children().any(|child| child.has_tag_name(tag));
        let outcome = match () {
            () if has("failure") || has("error") => Outcome::Failed,
            () if has("skipped") => Outcome::Skipped,
            () => Outcome::Passed,
        };
        let parts = ["classname", "name"].map(|key| case.attribute(key).unwrap_or(""));
        let name = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::");
        results.list(outcome).push(crate::store::secrets::mask(&name).into_owned());
    }
    if results.failed.is_empty() && results.passed.is_empty() && results.skipped.is_empty() {
        return Err("is malformed (it has no `testcase`)".into());
    }
    Ok(results)
}
