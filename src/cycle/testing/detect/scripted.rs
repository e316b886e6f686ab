//! Detects Python, Ruby and PHP.

use std::collections::BTreeSet;

use super::folder::{self, Folder};
use super::{NOT_THE_PROJECTS, Package};
use crate::store::{globs, text};

const PYTHON_PACKAGES: &[&str] = &["pyproject.toml", "setup.py"];
const PYTEST_SETTINGS: &[&str] = &[
    "pyproject.toml",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "setup.cfg",
    "tox.ini",
];
const VIRTUAL_PYTHONS: &[&str] =
    &[".venv/bin/python", ".venv/Scripts/python.exe", "venv/bin/python", "venv/Scripts/python.exe"];

pub fn python(folder: &Folder<'_>) -> Option<Package> {
    let has_any = |folder: &Folder<'_>, names: &[&str]| names.iter().any(|name| folder.has(name));
    // These may also be a part of a package that is further out.
    let has_sign = |folder: &Folder<'_>| {
        has_any(folder, PYTEST_SETTINGS) || has_any(folder, &["setup.py", "requirements.txt"])
    };
    let is_outermost = || !folder.and_outer().skip(1).any(|outer| has_sign(&outer));
    let is_bare_root = || {
        folder.path.is_empty() && folder.holds(&["/conftest.py", "/test_*.py", "/tests/test_*.py"])
    };
    if !(has_any(folder, PYTHON_PACKAGES) || (has_sign(folder) && is_outermost()) || is_bare_root())
    {
        return None;
    }
    let (launcher, setup) = python_launcher(folder);
    let manifest = folder.text("pyproject.toml").unwrap_or_default();
    let settings: toml_edit::DocumentMut = manifest.parse().unwrap_or_default();
    let name = settings.get("project").and_then(|project| project.get("name")?.as_str());
    Some(Package {
        setup,
        name: name.map(str::to_owned),
        manifest: manifest + &folder.text("requirements.txt").unwrap_or_default(),
        tests: folder.patterns(&["/testing"]),
        free: folder.patterns(&["*.egg-info", ".venv", ".coverage"]),
        ..Package::new(
            "Python",
            pytest_arguments(folder).map(|rest| format!("{launcher} pytest{rest}")),
        )
    })
}

/// What starts a module in the nearest environment, and what installs that.
fn python_launcher(folder: &Folder<'_>) -> (String, Option<String>) {
    for outer in folder.and_outer() {
        if outer.has("uv.lock") {
            return ("uv run".into(), None);
        }
        if outer.has("poetry.lock") {
            return ("poetry run".into(), Some(outer.command("poetry install")));
        }
        if let Some(python) = VIRTUAL_PYTHONS.iter().find(|python| outer.has(python)) {
            return (format!("{}{python} -m", folder.way_to(&outer)), None);
        }
    }
    (if cfg!(windows) { "python -m" } else { "python3 -m" }.into(), None)
}

/// Leaves the packages further in to their own suites. `None` if pytest would collect nothing, which
/// it takes for a failure.
fn pytest_arguments(folder: &Folder<'_>) -> Option<String> {
    let manifests = folder.files().filter(|file| globs::any(PYTHON_PACKAGES, file));
    let mut inner: BTreeSet<&str> = manifests.map(folder::parent).collect();
    inner.retain(|path| {
        !path.is_empty()
            && !globs::any(NOT_THE_PROJECTS, path)
            && !globs::any(&["test", "tests"], path)
    });
    let test_files = ["test_*.py", "*_test.py", "!.*", "!venv", "!node_modules"];
    let mut has_tests = false;
    let mut left_out = BTreeSet::new();
    for file in folder.files().filter(|file| globs::any(&test_files, file)) {
        match inner.iter().find(|package| globs::is_under(file, package)) {
            Some(package) => drop(left_out.insert(package)),
            None => has_tests = true,
        }
    }
    let collects_others = |text: String| {
        let names_a_file = |line: &str| line.starts_with("testpaths") && line.contains(".py");
        text.contains("python_files")
            || text.contains("--doctest")
            || text.lines().any(names_a_file)
    };
    let mut settings = PYTEST_SETTINGS.iter().filter_map(|name| folder.text(name));
    has_tests |= left_out.is_empty() && settings.any(collects_others);
    let flags = left_out.iter().map(|package| format!(" --ignore={}", text::shell_quote(package)));
    has_tests.then(|| flags.collect())
}

pub fn rspec(folder: &Folder<'_>) -> Option<Package> {
    let is_rspecs =
        is_ruby(folder) && folder.holds(&["/spec/**/*_spec.rb"]) && !has_minitest_specs(folder);
    is_rspecs.then(|| ruby(folder, Some("rspec")))
}

/// Test::Unit is run in the same ways. A gem with no tests at all is found here too.
pub fn minitest(folder: &Folder<'_>) -> Option<Package> {
    if !is_ruby(folder) {
        return None;
    }
    let files =
        if has_minitest_specs(folder) { "spec/**/*_spec.rb" } else { "test/**/{test_*,*_test}.rb" };
    if !folder.holds(&[&format!("/{files}"), "!test_helper.rb"]) {
        return rspec(folder).is_none().then(|| ruby(folder, None));
    }
    let rakefile = folder.text("Rakefile").unwrap_or_default();
    let command = if folder.has("bin/rails") {
        "rails test".to_owned()
    } else if ["TestTask", "task :test", "task test:"].iter().any(|sign| rakefile.contains(sign)) {
        "rake test".to_owned()
    } else {
        format!("ruby -Ilib:test:spec -e 'Dir[\"./{files}\"].sort.each {{ |file| require file }}'")
    };
    Some(ruby(folder, Some(&command)))
}

fn is_ruby(folder: &Folder<'_>) -> bool {
    let is_gem = || folder.files().any(|file| file.ends_with(".gemspec") && !file.contains('/'));
    let is_bare_root = || folder.path.is_empty() && folder.holds(&["/{test,spec}/**/*.rb"]);
    folder.has("Gemfile") || is_gem() || is_bare_root()
}

fn has_minitest_specs(folder: &Folder<'_>) -> bool {
    folder
        .text("spec/spec_helper.rb")
        .is_some_and(|helper| helper.contains("minitest") && !helper.contains("RSpec"))
}

fn ruby(folder: &Folder<'_>, command: Option<&str>) -> Package {
    let gemfile = folder.text("Gemfile");
    let launcher = if gemfile.is_some() { "bundle exec " } else { "" };
    Package {
        setup: gemfile.is_some().then(|| folder.command("bundle check || bundle install")),
        manifest: gemfile.unwrap_or_default(),
        free: folder.patterns(&["/vendor/bundle", "/coverage"]),
        ..Package::new("Ruby", command.map(|command| format!("{launcher}{command}")))
    }
}

pub fn php(folder: &Folder<'_>) -> Option<Package> {
    let is_configured =
        ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"].iter().any(|name| folder.has(name));
    let manifest = folder.text("composer.json");
    if manifest.is_none() && !is_configured {
        return None;
    }
    let setup = manifest.is_some().then(|| folder.command("composer install --no-interaction"));
    let manifest = manifest.unwrap_or_default();
    let program = if manifest.contains("\"pestphp/pest\"") {
        "vendor/bin/pest"
    } else if manifest.contains("\"phpunit/phpunit\"") || folder.has("vendor/bin/phpunit") {
        "vendor/bin/phpunit"
    } else {
        "phpunit"
    };
    let holds_tests = |name: &&str| folder.holds(&[&format!("/{name}/**/*Test.php")]);
    let command = match ["tests", "test", "Tests"].into_iter().find(holds_tests) {
        _ if is_configured => Some(program.to_owned()),
        home => home.map(|home| format!("{program} {home}")),
    };
    let settings: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
    // The parts of a framework each have a manifest for publishing, and are tested from the top.
    let tests_its_parts = command.is_some() && settings["replace"].is_object();
    Some(Package {
        setup,
        name: settings["name"].as_str().map(str::to_owned),
        manifest,
        members: folder.patterns(if tests_its_parts { &["/**"] } else { &[] }),
        free: folder.patterns(&["/vendor", ".phpunit.cache", ".phpunit.result.cache"]),
        ..Package::new("PHP", command)
    })
}
