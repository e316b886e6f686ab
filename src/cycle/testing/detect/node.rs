//! Detects Node packages, their workspaces and their package manager.

use serde_json::Value;

use super::Package;
use super::folder::{self, Folder};
use crate::cycle::testing::runners::steps::workspace_patterns;
use crate::store::{globs, text};

struct Manager {
    lockfile: &'static str,
    program: &'static str,
    test: &'static str,
    /// Starts a program that the project has installed.
    exec: &'static str,
    /// It is quick, and needs no network, where all is installed already.
    install: &'static str,
}

const NPM: Manager = Manager {
    lockfile: "package-lock.json",
    program: "npm",
    test: "npm test",
    exec: "npx --no --",
    install: "npm ls >/dev/null 2>&1 || npm ci",
};
const UNLOCKED: Manager = Manager {
    lockfile: "",
    install: "npm ls >/dev/null 2>&1 || npm install --no-package-lock",
    ..NPM
};
const PNPM: Manager = Manager {
    lockfile: "pnpm-lock.yaml",
    program: "pnpm",
    test: "pnpm test",
    exec: "pnpm exec",
    install: "pnpm install --frozen-lockfile",
};
const YARN: Manager = Manager {
    lockfile: "yarn.lock",
    program: "yarn",
    test: "yarn test",
    exec: "yarn run",
    install: "yarn install --frozen-lockfile",
};
const BUN: Manager = Manager {
    lockfile: "bun.lock",
    program: "bun",
    test: "bun run test",
    exec: "bun run",
    install: "bun install --frozen-lockfile",
};
const MANAGERS: &[Manager] = &[PNPM, YARN, BUN, Manager { lockfile: "bun.lockb", ..BUN }, NPM];
/// The words of a script that runs the scripts of a workspace's packages.
const DELEGATING: &[&str] =
    &["turbo", "nx", "lerna", "workspaces", "--workspaces", "-ws", "-r", "--recursive", "--filter"];

pub fn node(folder: &Folder<'_>) -> Option<Package> {
    let settings: Value = serde_json::from_str(&folder.text("package.json")?).unwrap_or_default();
    let script = settings["scripts"]["test"].as_str();
    let has_script =
        script.is_some_and(|script| !script.contains("no test specified")) && !is_turbos(folder);
    let is_its_workspace = |outer: &Folder<'_>| globs::any(&members(outer), folder.path);
    let top = folder.and_outer().skip(1).find(is_its_workspace).unwrap_or(*folder);
    // npm writes its lock file unasked, and a fresh checkout lacks one that git ignores.
    let is_used = |manager: &&Manager| match manager.program {
        "npm" => top.files().any(|file| file == manager.lockfile),
        _ => top.has(manager.lockfile),
    };
    let manager = MANAGERS.iter().find(is_used).unwrap_or(&UNLOCKED);
    let name = settings["name"].as_str();
    let mut command = manager.test.to_owned();
    let builds_first =
        is_turbos(&top) && top.text("turbo.json").is_some_and(|tasks| tasks.contains("\"^build\""));
    if let Some(name) = name.filter(|_| builds_first) {
        let used = text::shell_quote(&format!("--filter={name}^..."));
        command = format!(
            "(cd {} && {} turbo run build {used}) && {command}",
            folder.way_to(&top),
            manager.exec
        );
    }
    let is_member = top.path != folder.path && top.has("package.json");
    Some(Package {
        setup: if is_member { None } else { setup(&top, manager) },
        workspace: is_member.then(|| top.path.to_owned()),
        name: name.map(str::to_owned),
        manifest: ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]
            .map(|key| settings[key].to_string())
            .join(" "),
        members: if has_script { tested_by_script(folder, &settings) } else { Vec::new() },
        free: top.patterns(&["node_modules", "/coverage", ".nyc_output"]),
        ..Package::new("Node", has_script.then_some(command))
    })
}

/// Whether a workspace leaves its tests to Turborepo. That hides their names and stops at the first
/// package that fails, so each package is run by itself.
fn is_turbos(folder: &Folder<'_>) -> bool {
    let settings = settings(folder, "package.json");
    let script = settings["scripts"]["test"].as_str().unwrap_or_default();
    let tasks = script.split(' ').filter(|word| !word.starts_with('-') && *word != "run");
    tasks.eq(["turbo", "test"]) && !members(folder).is_empty()
}

fn settings(folder: &Folder<'_>, file: &str) -> Value {
    serde_json::from_str(&folder.text(file).unwrap_or_default()).unwrap_or_default()
}

/// Patterns of the packages of the workspace that starts here.
fn members(folder: &Folder<'_>) -> Vec<String> {
    let mut members = Vec::new();
    for listed in workspace_patterns(&folder.repo.root.join(folder.path)) {
        let (sign, path) = listed.split_at(usize::from(listed.starts_with('!')));
        members.extend(folder.patterns(&[&format!("{sign}/{}", path.trim_start_matches("./"))]));
    }
    members
}

/// Patterns of the packages that the test scripts hand on to, or name.
fn tested_by_script(folder: &Folder<'_>, settings: &Value) -> Vec<String> {
    let scripts = settings["scripts"].as_object().into_iter().flatten();
    let texts =
        scripts.filter(|(name, _)| name.starts_with("test")).filter_map(|(_, text)| text.as_str());
    let mut tested = Vec::new();
    for text in texts {
        let words: Vec<&str> = text.split([' ', '=']).collect();
        // To Mocha, `-r` means something else.
        if !words.contains(&"mocha") && words.iter().any(|word| DELEGATING.contains(word)) {
            tested.extend(members(folder));
        }
        for pair in words.windows(2) {
            if ["cd", "--prefix", "--cwd", "--dir", "-C", "-w", "--workspace"].contains(&pair[0]) {
                tested.push(folder::pattern(&folder::resolve(folder.path, pair[1])));
            }
        }
    }
    tested
}

/// `top` is the package itself, or the top of its workspace.
fn setup(top: &Folder<'_>, manager: &Manager) -> Option<String> {
    let (own, members) = (settings(top, "package.json"), members(top));
    let has_dependencies = own["dependencies"].is_object() || own["devDependencies"].is_object();
    if !has_dependencies && members.is_empty() && manager.lockfile.is_empty() {
        return None;
    }
    // The packages of a workspace load each other through `main`, which may be build output.
    let loads_output = |file: &str| {
        let settings = settings(top, file);
        let Some(main) = settings["main"].as_str() else { return false };
        let main = folder::resolve(folder::parent(file), main);
        !top.files().any(|file| file.starts_with(&main))
    };
    let mut manifests = top
        .files()
        .filter(|file| file.ends_with("/package.json") && globs::any(&members, &top.join(file)));
    if own["scripts"]["build"].is_string() && manifests.any(loads_output) {
        return Some(top.command(&format!("{} && {} run build", manager.install, manager.program)));
    }
    Some(top.command(manager.install))
}
