//! Guesses a project's test command and test paths from its manifests.

use crate::store::repo::Repo;
use crate::store::text::without_bom;

#[derive(Debug, Clone)]
pub struct Detected {
    pub language: &'static str,
    /// `None` where the project has no tests to run yet.
    pub command: Option<String>,
    pub tests: &'static [&'static str],
    /// Build output that is often not ignored.
    pub free: &'static [&'static str],
}

/// Every language whose manifest is at the root.
pub fn detect(repo: &Repo) -> Vec<Detected> {
    [rust, python, node, go].iter().filter_map(|detect| detect(repo)).collect()
}

fn text(repo: &Repo, path: &str) -> Option<String> {
    repo.read(path).ok().flatten()
}

fn rust(repo: &Repo) -> Option<Detected> {
    let is_workspace = text(repo, "Cargo.toml")?.lines().any(|line| line.trim() == "[workspace]");
    let command = if is_workspace { "cargo test --workspace" } else { "cargo test" };
    Some(Detected {
        language: "Rust",
        command: Some(command.into()),
        tests: &["tests", "tests.rs", "test.rs"],
        free: &["/target"],
    })
}

fn python(repo: &Repo) -> Option<Detected> {
    let manifests = [
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "pytest.ini",
        "tox.ini",
        "requirements.txt",
        "conftest.py",
    ];
    let has_tests = || {
        ["tests/test_*.py", "test_*.py"]
            .iter()
            .any(|p| !crate::store::globs::expand(&repo.root, p).is_empty())
    };
    if !manifests.iter().any(|name| repo.exists(name)) && !has_tests() {
        return None;
    }
    let runners = [
        ("uv.lock", "uv run"),
        ("poetry.lock", "poetry run"),
        (".venv/bin/python", ".venv/bin/python -m"),
        ("venv/bin/python", "venv/bin/python -m"),
    ];
    let runner = runners
        .iter()
        .find(|(sign, _)| repo.exists(sign))
        .map_or("python3 -m", |(_, runner)| runner);
    Some(Detected {
        language: "Python",
        command: Some(format!("{runner} pytest")),
        tests: &[
            "tests",
            "test",
            "testing",
            "test_*.py",
            "*_test.py",
            "test.py",
            "tests.py",
            "conftest.py",
        ],
        free: &["*.egg-info", ".venv", ".coverage"],
    })
}

fn node(repo: &Repo) -> Option<Detected> {
    let manifest: serde_json::Value =
        serde_json::from_str(without_bom(&text(repo, "package.json")?)).unwrap_or_default();
    let has_script = manifest["scripts"]["test"]
        .as_str()
        .is_some_and(|script| !script.contains("no test specified"));
    let managers = [
        ("pnpm-lock.yaml", "pnpm test"),
        ("yarn.lock", "yarn test"),
        ("bun.lock", "bun run test"),
        ("bun.lockb", "bun run test"),
    ];
    let command = managers
        .iter()
        .find(|(lockfile, _)| repo.exists(lockfile))
        .map_or("npm test", |(_, command)| command);
    Some(Detected {
        language: "Node",
        command: has_script.then(|| command.into()),
        tests: &[
            "test",
            "tests",
            "__tests__",
            "spec",
            "*.test.*",
            "*.spec.*",
            "test.{js,mjs,cjs,ts}",
            "*.test-d.ts",
        ],
        free: &["node_modules", "/coverage", ".nyc_output"],
    })
}

fn go(repo: &Repo) -> Option<Detected> {
    let command = Some("go test ./...".into());
    repo.exists("go.mod").then_some(Detected {
        language: "Go",
        command,
        tests: &["*_test.go", "testdata"],
        free: &[],
    })
}
