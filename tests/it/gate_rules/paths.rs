//! Which changes stray from the phases that an item has been in.

use super::started_on;
use crate::env::TestEnv;

#[test]
fn prose_and_free_files_never_stray_and_an_open_phase_allows_anything() {
    let env =
        started_on("  study:\n    edit: [documents]\n  work:\n  review:\n    edit: [documents]\n");
    env.write("README.md", "Prose.\n");
    env.write("deps.lock", "1\n");
    env.ok(&["check"]);
    env.write("src/a.sh", "");
    assert_eq!(env.refused(&["check"]), ["paths"], "the backlog's missing list allows nothing");
    env.remove("src/a.sh");
    env.ok(&["next"]);
    env.claude().tries_write("src/a.sh", "").is_silent();
    env.sprag(&["prime"]).says("anything");
    env.write("src/a.sh", "");
    env.ok(&["next"]);
    env.ok(&["check"]);
}

#[test]
fn code_is_a_siblings_only_while_this_item_has_written_none() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    env.write_plan("W-1");
    env.ok(&["approve", "W-1"]);
    env.start_maintenance("W-2");
    env.write("src/a.sh", "");
    env.ok(&["check", "W-1"]);

    let env = TestEnv::project();
    env.item_in_tests("W-1");
    env.ok(&["enter", "W-1", "plan", "--reason", "a second look"]);
    env.start_maintenance("W-2");
    env.write("src/a.sh", "");
    assert_eq!(env.refused(&["check", "W-1"]), ["paths"]);
}

#[test]
fn a_first_node_with_no_list_polices_nothing_while_the_item_is_in_it() {
    let env = started_on("  study:\n    edit: [documents]\n");
    env.write("src/a.sh", "");
    assert_eq!(env.refused(&["check"]), ["paths"]);
    env.ok(&["enter", "W-1", "backlog", "--reason", "not yet"]);
    env.ok(&["check", "W-1"]);
}

#[test]
fn a_spike_keeps_the_code_that_it_writes_after_its_investigation() {
    let env = started_on(
        "  study:
    scaffold: [{type: investigation}]
    edit: [documents]
  work:
    edit: [code]
",
    );
    env.ok(&["spike", "W-1"]);
    env.write("src/a.sh", "");
    assert_eq!(env.refused(&["check"]), ["spike-restored"]);
    env.remove("src/a.sh");
    env.ok(&["next"]);
    env.write("src/a.sh", "");
    env.ok(&["check"]);
}

#[test]
fn a_waiver_of_paths_covers_its_files_and_no_later_ones() {
    let env = started_on("  study:\n    edit: [documents]\n");
    env.write("src/a.sh", "");
    env.ok(&["waive", "W-1", "paths", "--reason", "agreed"]);
    env.ok(&["check"]);
    env.write("src/b.sh", "");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave study:
    - src/b.sh:1: src/b.sh changed, but study may edit only its documents [paths]
    hint: undo or stash that until its phase, or have a person run `sprag waive W-1 paths --reason R`; scratch files may go in .sprag/local/scratch/; then run `sprag close W-1`
    ");
}

#[test]
fn a_node_that_edits_by_pattern_writes_code() {
    let env = started_on(
        "  build:\n    edit: [\"src/**\"]\n  review:\n    edit: [documents]\n  done:\n    edit: [documents]\n",
    );
    env.add("W-2", &[]);
    assert_eq!(env.exits(1, &["start", "W-2"])["error"]["code"], "worktree-busy");

    env.write("src/new.sh", "true\n");
    env.ok(&["close", "W-1"]);
    assert!(env.read(&env.work_file("W-1")).contains("src/new.sh"), "its changes are recorded");
    assert_eq!(env.ok(&["amend", "W-1", "--reason", "review"])["transition"], "complete->build");
}
