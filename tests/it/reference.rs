//! The generated pages. `SPRAG_BLESS=1 cargo test reference` rewrites the stale ones.

use std::fs;
use std::path::Path;

use crate::env::TestEnv;

#[test]
fn the_generated_pages_are_current() {
    let env = TestEnv::git_only();
    env.ok(&["manual", "markdown", "docs"]);
    env.ok(&["manual", "schemas", "docs/schemas"]);
    for page in
        ["docs/commands.md", "docs/schemas/config.schema.json", "docs/schemas/workflow.schema.json"]
    {
        let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
        if std::env::var_os("SPRAG_BLESS").is_some() {
            fs::write(&kept, env.read(page)).unwrap();
        }
        let is_current = fs::read_to_string(&kept).is_ok_and(|text| text == env.read(page));
        assert!(is_current, "{page} is stale; run `SPRAG_BLESS=1 cargo test reference`");
    }
}

#[test]
fn man_pages_and_completions_cover_nested_commands() {
    let env = TestEnv::git_only();
    env.ok(&["manual", "man", "man1"]);
    assert!(env.read("man1/sprag-list.1").contains(".SH EXAMPLES"));
    assert!(env.read("man1/sprag-brain-search.1").contains("limit"));
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        env.sprag(&["completions", shell]).expect(0).says("dry-run").says("deposit");
    }
}

#[test]
fn help_is_grouped_and_is_what_sprag_alone_gives_outside_a_project() {
    let env = TestEnv::git_only();
    let help = env.sprag(&["--help"]).expect(0).says("Set up:\n  init").stdout;
    env.sprag(&[]).expect(0).says(&help).says("run `sprag init`");
    env.sprag(&["help", "list"]).expect(0).says("Examples:\n  sprag list");
}
