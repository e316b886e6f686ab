//! Files that earlier versions wrote must keep opening, and those of later versions are left alone.
//! The samples under `tests/samples` are frozen: a new version of a format adds a folder.

use super::crash::project_files;
use crate::env::TestEnv;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/v1");
const ITEM: &str = "docs/work/WORK-W-2-greet-by-name.md";
const CLAIM: &str = ".sprag/local/claims/w-2.json";
const JOURNAL: &str = ".sprag/local/undo.jsonl";

fn sample_project() -> TestEnv {
    let env = TestEnv::git_only().at_time("2026-01-05T13:00:00Z");
    env.run("cp", &["-R", &format!("{SAMPLES}/project/."), "."], "").expect(0);
    env.write(".sprag/.gitignore", "/local/\n/memory/\n");
    env.commit("sample");
    env
}

fn state(name: &str) -> String {
    std::fs::read_to_string(format!("{SAMPLES}/state/{name}")).unwrap()
}

#[test]
fn a_project_of_version_1_opens_and_goes_on() {
    let env = sample_project();
    assert_eq!(env.ok(&["list", "--all"])["problems"], serde_json::json!([]));
    assert_eq!(
        ["W-1", "W-2", "W-3"].map(|id| env.item(id)["status"].take()),
        ["complete", "active", "blocked"]
    );
    assert_eq!(env.ok(&["brain", "search", "hard water"])["hits"][0]["id"], "LEARN-001");
    env.sprag(&["brain", "question"]).says("How hard is the water?").says("Does citrus work?");
    assert_eq!(env.git(&["status", "--porcelain"]), "");
    // The approval still holds; only the commit that it started from is not in the sample.
    assert_eq!(env.refused(&["check", "W-2"]), ["paths"]);
}

#[test]
fn claims_of_version_1_still_hold() {
    let env = sample_project().as_actor("bob");
    env.write(CLAIM, state("claim.json").replace("WORKTREE", env.root.to_str().unwrap()));
    insta::assert_snapshot!(env.sprag(&["start", "W-2"]).refusal(1), @"
    error: W-2 is held by ann
    hint: run `sprag start` for another item; if that holder has stopped, `sprag start W-2 --take`
    ");
    let url = env.hub();
    let hub = env.at(&url);
    let commit = hub.git(&["commit-tree", "-m", &state("remote-claim.json"), "main^{tree}"]);
    hub.git(&["update-ref", "refs/sprag/claims/w-2", &commit]);
    insta::assert_snapshot!(env.clone_for("cy", &url).sprag(&["start", "W-2"]).expect(1).stderr, @"
    error: W-2 is held by ann in another clone on build-1
    hint: run `sprag start` for another item; if that holder has stopped, wait 2h or run `sprag start W-2 --take`
    ");
}

#[test]
fn a_journal_of_version_1_is_played_back() {
    let env = sample_project();
    env.write("docs/moved.md", "moved\n");
    env.write(JOURNAL, state("undo.jsonl"));
    env.sprag(&["list"]).expect(0).says("undid");
    assert_eq!([env.read("docs/lost.md"), env.read("docs/kept.md")], ["as it was\n", "moved\n"]);
}

#[test]
fn what_an_editor_or_a_paste_did_to_a_file_is_named() {
    let env = sample_project();
    let mut said = String::new();
    for path in [".sprag/config.yaml", ".sprag/workflow.yaml", ITEM] {
        let text = env.read(path);
        for saved in [text.replace('\n', "\r"), text.replacen("version: ", "version:\u{a0}", 1)] {
            env.write(path, saved);
            said += &env.sprag(&["check", "W-2"]).refusal(2);
        }
        env.write(path, text);
    }
    insta::assert_snapshot!(said, @"
    error: .sprag/config.yaml:1: ends its lines with CR alone; save it with LF or CRLF
    hint: mend .sprag/config.yaml, then run the command again
    error: .sprag/config.yaml:2: a no-break space stands at or above this line; type a plain space
    hint: mend line 2 of .sprag/config.yaml, then run the command again
    error: .sprag/workflow.yaml:1: ends its lines with CR alone; save it with LF or CRLF
    hint: mend .sprag/workflow.yaml, then run the command again
    error: .sprag/workflow.yaml:2: a no-break space stands at or above this line; type a plain space
    hint: mend line 2 of .sprag/workflow.yaml, then run the command again
    error: docs/work/WORK-W-2-greet-by-name.md:1: ends its lines with CR alone; save it with LF or CRLF
    hint: mend docs/work/WORK-W-2-greet-by-name.md, then run the command again
    error: docs/work/WORK-W-2-greet-by-name.md:45: a no-break space stands at or above this line; type a plain space
    hint: mend line 45 of docs/work/WORK-W-2-greet-by-name.md, then run the command again
    ");
    env.write(".sprag/config.yaml", "```yaml\nversion: 1\n```\n");
    insta::assert_snapshot!(env.sprag(&["list"]).refusal(2), @"
    error: .sprag/config.yaml:1: a Markdown code fence is not YAML; remove it
    hint: mend .sprag/config.yaml, then run the command again
    ");
}

#[test]
fn a_newer_version_of_each_format_is_refused_untouched() {
    let start: &[&str] = &["start", "W-2"];
    let cases = [
        (".sprag/config.yaml", "version: 1", start),
        (".sprag/workflow.yaml", "version: 1", start),
        (ITEM, "  version: 1", start),
        ("project-brain/INDEX-MASTER.md", "version: 1", &["brain", "maintain"]),
        (CLAIM, "\"version\":1", start),
        (JOURNAL, "\"version\":1", start),
    ];
    let mut said = String::new();
    for (path, version, command) in cases {
        let env = sample_project();
        match path {
            CLAIM => env.write(path, state("claim.json")),
            JOURNAL => env.write(path, state("undo.jsonl")),
            _ => {}
        }
        env.edit(path, version, &version.replace('1', "2"));
        let before = (project_files(&env), env.read(path));
        said += &env.sprag(command).refusal(2);
        assert_eq!((project_files(&env), env.read(path)), before, "{path}");
    }
    insta::assert_snapshot!(said, @"
    error: .sprag/config.yaml has version 2, and this sprag knows versions up to 1
    hint: upgrade sprag
    error: .sprag/workflow.yaml has version 2, and this sprag knows versions up to 1
    hint: upgrade sprag
    error: docs/work/WORK-W-2-greet-by-name.md:43: was written by a newer sprag; upgrade
    hint: upgrade sprag, and leave the file as it is
    error: project-brain/INDEX-MASTER.md:1: was written by a newer sprag; upgrade
    hint: upgrade sprag, and leave the file as it is
    error: the claim on W-2 has version 2, and this sprag knows versions up to 1
    hint: upgrade sprag
    warning: [TMP]/repo/.sprag/local/undo.jsonl has version 2, and this sprag knows versions up to 1
    error: [TMP]/repo/.sprag/local/undo.jsonl has version 2, and this sprag knows versions up to 1
    hint: upgrade sprag
    ");
}
