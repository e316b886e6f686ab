//! The files, and the parts of manifests, that say what a check looks for.

use serde_json::Value;

use super::check::Check;
use super::texts::Texts;
use crate::cycle::runs::{File, Files};
use crate::cycle::scope::FileKind;
use crate::cycle::testing::source;
use crate::store::file_names::file_name;
use crate::store::tree::{self, ABSENT};
use crate::store::{git, globs};

/// Files that are settings as a whole, by their names.
const SETTINGS: &[&str] = &[
    "{,.}ruff.toml",
    "{,.}mypy.ini",
    ".flake8",
    ".isort.cfg",
    "pyrightconfig.json",
    "ty.toml",
    "{ts,js}config*.json",
    "*lint.config.*",
    ".prettier*",
    "prettier.config.*",
    "{,.}biome.json*",
    "eslint-suppressions.json",
    ".editorconfig",
    "{,.}clippy.toml",
    "{,.}rustfmt.toml",
    "{,.}mutants.toml",
    ".golangci.*",
    "staticcheck.conf",
    ".pre-commit-config.yaml",
    ".rubocop*.yml",
    ".clang-tidy",
    ".clang-format",
    ".shellcheckrc",
    ".{bandit,codespellrc,pydocstyle,semgrepignore,standard.yml,jshintrc,jshintignore}",
    "{,.,_}typos.toml",
    "{,.}deny.toml",
    "{,.}knip.json*",
    "phpstan*.neon*",
    "psalm.xml*",
    ".{coveragerc,nycrc,c8rc,simplecov}*",
    "nyc.config.*",
    "{,.}tarpaulin.toml",
    ".*lint*",
    "*lintrc*",
    "*lint*.{cfg,conf,ini,toml}",
    ".ignore",
];
/// Files of which some sections are settings, and the words that head those.
const WITH_SECTIONS: [&str; 4] = ["pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml"];
#[rustfmt::skip]
const SECTION_WORDS: &[&str] = &[
    "ruff", "mypy", "pyright", "flake8", "pycodestyle", "pylint", "black", "isort", "ty", "lints",
    "coverage", "bandit", "codespell", "pydocstyle", "vulture", "interrogate", "deptry",
];
const PACKAGE_KEYS: [&str; 7] =
    ["eslintConfig", "eslintIgnore", "prettier", "xo", "standard", "nyc", "c8"];
/// The file that follows one of these in a command is a script or its settings, and not its input.
const BEFORE_A_SCRIPT: &[&str] = &[
    "sh",
    "bash",
    "python",
    "python3",
    "node",
    "ruby",
    "perl",
    "source",
    "--config",
    "--config-file",
    "--rcfile",
    "--project",
    "-c",
    "-f",
    "-p",
];

pub fn is_settings_file(path: &str) -> bool {
    // Cargo's `rustflags` can allow any lint.
    globs::any(SETTINGS, file_name(path)) || globs::matches("**/.cargo/config{,.toml}", path)
}

/// The files that give the working tree the base's settings again; none if it has them.
pub fn as_they_were(texts: &Texts<'_>, check: &Check) -> Files {
    let words: Vec<&str> = check
        .command
        .split(|c: char| c.is_whitespace() || "=;&|()'\"".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let mut files = Files::new();
    for (path, change) in texts.changes {
        let restored = |text: String| File { bytes: Some(text.into_bytes()), is_executable: false };
        let name = file_name(path);
        let file = if WITH_SECTIONS.contains(&name) {
            with_old_sections(&texts.before(path), &texts.after(path)).map(restored)
        } else if name == "package.json" {
            with_old_keys(&texts.before(path), &texts.after(path), &words).map(restored)
        } else if is_settings_file(path)
            || is_script_of(texts, path, &words)
            || (name == ".gitignore" && has_ignored_code(texts))
        {
            let bytes = (change.before != ABSENT).then(|| texts.before(path).into_bytes());
            Some(File { bytes, is_executable: tree::is_executable(&change.before) })
        } else {
            None
        };
        files.extend(file.map(|file| (path.clone(), file)));
    }
    files
}

/// Many tools pass over what git would ignore, even if it is tracked.
fn has_ignored_code(texts: &Texts<'_>) -> bool {
    texts.changes.iter().any(|(path, change)| {
        change.after != ABSENT
            && source::is_program(path)
            && git::matches_ignore_rule(&texts.workspace.repo.root, path)
    })
}

/// Whether the command with these `words` runs the file, as far as can be told.
fn is_script_of(texts: &Texts<'_>, path: &str, words: &[&str]) -> bool {
    let is_run = words.iter().enumerate().any(|(at, word)| {
        let is_announced = at > 0 && BEFORE_A_SCRIPT.contains(&file_name(words[at - 1]));
        word.trim_start_matches("./") == path && (at == 0 || is_announced || word.starts_with("./"))
    });
    let is_recipe = [("make", "makefile"), ("just", "justfile"), ("nox", "noxfile.py")]
        .iter()
        .any(|(program, file)| words.contains(program) && path.eq_ignore_ascii_case(file));
    let is_named_for_it = globs::matches("{script,scripts,tools,bin,ci}/*lint*", path)
        && source::is_program(path)
        && FileKind::of(&texts.workspace.config.paths, path) == FileKind::Code;
    is_run || is_recipe || is_named_for_it
}

/// A TOML or INI file with its checks' sections as they were; `None` if they are. The rest stays,
/// since the new code may need a new dependency.
fn with_old_sections(before: &str, after: &str) -> Option<String> {
    let ((old_settings, _), (new_settings, rest)) = (split_sections(before), split_sections(after));
    let meaning = |lines: &[&'_ str]| -> Vec<String> {
        let said = lines.iter().map(|line| line.trim());
        said.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect()
    };
    let has_changed = !after.is_empty() && meaning(&old_settings) != meaning(&new_settings);
    has_changed.then(|| [rest, old_settings].concat().join("\n") + "\n")
}

/// The lines of the checks' sections, and all the others.
fn split_sections(text: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut settings, mut rest, mut is_settings) = (Vec::new(), Vec::new(), false);
    for line in text.lines() {
        let bare = line.split('#').next().unwrap_or(line).trim();
        if bare.starts_with('[') && bare.ends_with(']') && !bare.contains([',', '=']) {
            let mut words = bare.split(|c: char| !c.is_alphanumeric());
            is_settings =
                !bare.contains("dependencies") && words.any(|it| SECTION_WORDS.contains(&it));
        }
        if is_settings { &mut settings } else { &mut rest }.push(line);
    }
    (settings, rest)
}

/// The same for a `package.json`, whose settings are some keys and the scripts that check.
fn with_old_keys(before: &str, after: &str, words: &[&str]) -> Option<String> {
    let old: Value = serde_json::from_str(before).unwrap_or_default();
    let new: Value = serde_json::from_str(after).ok()?;
    let mut restored = new.as_object()?.clone();
    for key in PACKAGE_KEYS {
        match old.get(key) {
            Some(value) => restored.insert(key.to_owned(), value.clone()),
            None => restored.shift_remove(key),
        };
    }
    if let Some(Value::Object(scripts)) = restored.get_mut("scripts") {
        for (name, script) in old["scripts"].as_object().into_iter().flatten() {
            // `lint` may call `lint:types`.
            let family = name.split(':').next().unwrap_or(name);
            if words.contains(&name.as_str()) || words.contains(&family) {
                scripts.insert(name.clone(), script.clone());
            }
        }
    }
    let restored = Value::Object(restored);
    (restored != new).then(|| format!("{restored:#}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_can_switch_a_check_off_is_a_settings_file() {
        for (path, expected) in [
            ("ruff.toml", true),
            ("web/eslint-suppressions.json", true),
            (".editorconfig", true),
            (".coveragerc", true),
            (".nycrc.json", true),
            (".biome.jsonc", true),
            (".cargo/config.toml", true),
            ("app/.cargo/config", true),
            ("config.toml", false),
            (".eslint/rule.js", false),
        ] {
            assert_eq!(is_settings_file(path), expected, "{path}");
        }
    }

    #[test]
    fn only_the_checks_sections_are_put_back() {
        let before = "[project]\nneeds = []\n[tool.ruff]\nselect = ['F']\n[tool.other]\na = 1\n";
        for (old, new, expected) in [
            ("needs = []", "needs = ['x']", None),
            ("select", "# Why.\n\nselect", None),
            ("[tool.other]", "[dependencies.ruff]", None),
            ("['F']", "[]", Some("[tool.ruff]\nselect = ['F']\n")),
            ("a = 1\n", "a = 1\n[[tool.mypy.overrides]]\nb = 2\n", Some("a = 1\n[tool.ruff]\n")),
        ] {
            let restored = with_old_sections(before, &before.replace(old, new));
            assert_eq!(restored.is_some(), expected.is_some(), "{new}");
            let restored = restored.unwrap_or_default();
            assert!(restored.contains(expected.unwrap_or_default()), "{restored}");
            assert!(!restored.contains("mypy"), "{restored}");
        }
    }

    #[test]
    fn only_the_checks_keys_and_scripts_are_put_back() {
        let before = r#"{"scripts": {"lint:js": "eslint", "build": "tsc"}, "version": "1"}"#;
        for (old, new, is_setting) in [
            ("\"1\"", "\"2\"", false),
            ("tsc", "vite", false),
            ("\"eslint\"", "\"true\"", true),
            ("\"version\"", "\"eslintIgnore\"", true),
        ] {
            let restored = with_old_keys(before, &before.replace(old, new), &["yarn", "lint"]);
            assert_eq!(restored.is_some(), is_setting, "{new}");
            assert!(!restored.unwrap_or_default().contains(new), "{new}");
        }
    }
}
