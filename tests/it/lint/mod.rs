//! The project's checks: which gates have them, what blocks, and what `verify` and `init` say.

mod base;
mod gates;
mod real;
mod setup;
mod verify;

use crate::env::TestEnv;

/// Finds each line with `BAD`, in the files that `.lintignore` does not list. It counts its runs.
const LINTER: &str = r#"echo run >> "$HOME/lints"
found=$(grep -rn BAD src tests | grep -v noqa | grep -vFf .lintignore)
[ -z "$found" ] && exit 0
echo "$found"
exit 1
"#;
const OLD: (&str, &str) = ("src/old.sh", ": one\n: BAD old\n: two\n");

/// A project with the check `lint`, and these files committed.
fn linted(files: &[(&str, &str)]) -> TestEnv {
    let env = TestEnv::project();
    env.write("lint.sh", LINTER);
    env.write(".lintignore", "vendor\n");
    files.iter().for_each(|(path, text)| env.write(path, text));
    env.ok(&["config", "checks.lint", "sh lint.sh"]);
    env.commit("a check");
    env
}

impl TestEnv {
    fn lints(&self) -> usize {
        std::fs::read_to_string(self.outside("home/lints")).map_or(0, |log| log.lines().count())
    }
}
