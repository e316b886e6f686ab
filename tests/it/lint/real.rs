//! Real tools, turned on by the command that `init` prints, on code that has an old finding.

use crate::env::TestEnv;

struct Tool {
    /// The name that `init` gives it.
    name: &'static str,
    settings: &'static [(&'static str, &'static str)],
    /// A file with an old finding.
    old: (&'static str, &'static str),
    /// A line that has no finding.
    clean: &'static str,
    /// A file that the item adds, or whose text it replaces, and what is found in it.
    new: (&'static str, &'static str),
    found: &'static str,
    /// Settings under which the new finding is not made.
    lax: Option<(&'static str, &'static str)>,
}

fn blocks_only_what_is_new(tool: &Tool) {
    let env = TestEnv::git_only().with_toolchains();
    env.write(".gitignore", "node_modules\n/target\nCargo.lock\n");
    if let Some(modules) = std::env::var_os("NODE_PATH").filter(|_| tool.settings[0] == PACKAGE) {
        env.run("ln", &["-s", modules.to_str().unwrap(), "node_modules"], "").expect(0);
    }
    tool.settings.iter().chain([&tool.old]).for_each(|(path, text)| env.write(path, text));
    let found = env.ok(&["init", "--test", "true"])["suggested_checks"].clone();
    let check = found.as_array().unwrap().iter().find(|it| it["name"] == tool.name).unwrap();
    env.run("sh", &["-c", check["turn_on"].as_str().unwrap()], "").expect(0);
    env.commit("start");

    env.start_maintenance("W-1");
    env.edit(tool.old.0, "\n\n", &format!("\n\n{}\n\n", tool.clean));
    env.sprag(&["--json", "check"]).expect(0).says("finds nothing new (1 old finding)");
    env.sprag(&["verify", "--since", "HEAD"]).says("finds nothing new (1 old finding)");
    env.write(tool.new.0, tool.new.1);
    env.sprag(&["check"]).expect(1).says("has 1 new finding").says(tool.found);
    env.sprag(&["verify", "--since", "HEAD"]).expect(1).says("check-fails").says(tool.new.0);
    if let Some((path, text)) = tool.lax {
        env.write(path, text);
        env.sprag(&["check"])
            .expect(1)
            .says(&format!("holds only because {path} changed"))
            .says(tool.found);
    }
}

const PACKAGE: (&str, &str) = ("package.json", "{}\n");

#[test]
#[ignore = "needs ruff, mypy and black"]
fn python() {
    let ruff = Tool {
        name: "ruff",
        settings: &[("pyproject.toml", "[tool.ruff.lint]\nselect = ['F']\n")],
        old: ("src/old.py", "A = 1\n\nprint(missing)\n"),
        clean: "B = 2",
        new: ("src/new.py", "print(missing)\n"),
        found: "src/new.py:1: F821",
        lax: Some(("pyproject.toml", "[tool.ruff.lint]\nselect = ['F401']\n")),
    };
    let mypy = Tool {
        name: "mypy",
        settings: &[("mypy.ini", "[mypy]\n")],
        found: "src/new.py:1: error: Name",
        lax: Some(("mypy.ini", "[mypy]\nignore_errors = True\n")),
        ..ruff
    };
    let black = Tool {
        name: "black",
        settings: &[("pyproject.toml", "[tool.black]\n")],
        old: ("src/old.py", "A = 1\n\nC=3\n"),
        new: ("src/new.py", "D=4\n"),
        found: "src/new.py: would reformat",
        lax: None,
        ..ruff
    };
    [ruff, mypy, black].iter().for_each(blocks_only_what_is_new);
}

#[test]
#[ignore = "needs eslint and typescript"]
fn node() {
    blocks_only_what_is_new(&Tool {
        name: "eslint",
        settings: &[PACKAGE, ("eslint.config.mjs", "export default [{rules: {'no-undef': 2}}];\n")],
        old: ("old.js", "export const a = 1;\n\nmissing();\n"),
        clean: "export const b = 2;",
        new: ("new.js", "missing();\n"),
        found: "new.js:1: error 'missing' is not defined",
        lax: Some(("eslint.config.mjs", "export default [{}];\n")),
    });
    blocks_only_what_is_new(&Tool {
        name: "tsc",
        settings: &[PACKAGE, ("tsconfig.json", r#"{"compilerOptions": {"types": []}}"#)],
        old: ("old.ts", "export const a = 1;\n\nmissing();\n"),
        clean: "export const b = 2;",
        new: ("new.ts", "missing();\n"),
        found: "new.ts:1: error TS2304",
        lax: Some(("tsconfig.json", r#"{"compilerOptions": {"types": []}, "files": ["old.ts"]}"#)),
    });
}

/// The new finding is in a program, which cargo leaves out once the library has a denied warning.
#[test]
#[ignore = "needs clippy"]
fn clippy() {
    blocks_only_what_is_new(&Tool {
        name: "clippy",
        settings: &[("Cargo.toml", "[package]\nname = 'app'\nedition = '2021'\n")],
        old: ("src/lib.rs", "pub const A: u8 = 1;\n\npub fn one() -> u8 {\n    return 1;\n}\n"),
        clean: "pub const B: u8 = 2;",
        new: ("src/main.rs", "fn main() {\n    let unused = 1;\n}\n"),
        found: "src/main.rs:2: warning: unused variable",
        lax: Some((
            "Cargo.toml",
            "[package]\nname = 'app'\nedition = '2021'\n[lints.rust]\nunused_variables = 'allow'\n",
        )),
    });
}

#[test]
#[ignore = "needs go"]
fn go() {
    let vet = Tool {
        name: "vet",
        settings: &[("go.mod", "module app\n\ngo 1.19\n")],
        old: ("old.go", "package app\n\nfunc Old(a int) { a = a  }\n"),
        clean: "const B = 2",
        new: ("new.go", "package app\n\nfunc New(a int) { a = a  }\n"),
        found: "new.go:3: self-assignment",
        lax: None,
    };
    let gofmt = Tool { name: "gofmt", found: "    new.go", ..vet };
    [vet, gofmt].iter().for_each(blocks_only_what_is_new);
}
