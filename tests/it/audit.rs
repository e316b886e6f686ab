//! `audit` finds each kind of drift, and `--fix` repairs only what is safe.

use serde_json::{Value, json};

use crate::env::TestEnv;
use crate::verify::kinds;

impl TestEnv {
    fn hand_written(&self, id: &str, front: &str) {
        self.write(&format!("docs/work/WORK-{id}.md"), format!("---\nid: {id}\n{front}\n---\n"));
    }
}

/// The IDs that the findings of one kind are about.
fn about(answer: &Value, kind: &str) -> Vec<String> {
    let findings = answer["findings"].as_array().unwrap().iter().filter(|f| f["kind"] == kind);
    findings.map(|finding| finding["id"].as_str().unwrap_or("").to_owned()).collect()
}

#[test]
fn honest_work_leaves_nothing_to_find() {
    let env = TestEnv::with_closed_item();
    env.add("W-2", &["--start"]);
    env.add("W-3", &["--blocked-by", "W-2"]);
    assert_eq!(env.sprag(&["audit", "--fix"]).expect(0).stdout, "3 items audited: no findings\n");
}

#[test]
fn broken_files_and_links_are_errors() {
    let env = TestEnv::project();
    env.hand_written("A-1", "blocked_by: [A-2]");
    env.hand_written(
        "A-2",
        "blocked_by: [A-1]\nspawned_by: Session-12\nmemory_refs: [77, LEARN-009]",
    );
    env.hand_written("B-1", "blocked_by: [B-2]");
    env.hand_written("B-2", "blocked_by: [B-3]\nrelated: [ADR-001, notes.md]");
    env.hand_written("B-3", "parent: B-1");
    env.hand_written("C-1", "blocked_by: [C-9]");
    env.hand_written("D-1", "title: [");
    env.hand_written("E-1", "blocked_by: [E-2]");
    env.hand_written("E-2", "parent: E-1");
    env.write("docs/work/WORK-twin.md", "---\nid: e-2\n---\n");
    env.write("docs/adr/ADR-001-x.md", "# A decision\n");
    let answer = env.exits(1, &["audit"]);
    assert_eq!(about(&answer, "cycle"), ["A-1", "B-2"]);
    assert_eq!(about(&answer, "ghost-id"), ["C-1", "A-2"]);
    assert_eq!(about(&answer, "unreadable"), ["D-1"]);
    assert_eq!(about(&answer, "duplicate-id"), ["E-2", "e-2"]);
}

#[test]
fn what_was_finished_before_adoption_is_one_line_and_what_came_after_is_listed() {
    let env = TestEnv::git_only();
    env.hand_written("E-1", "status: complete\ncurrent_node: backlog");
    env.hand_written("E-2", "status: active\ncurrent_node: backlog");
    env.ok(&["init"]);
    assert_eq!(env.ok(&["audit"])["earlier"], 1);
    env.commit("adopt");
    env.hand_written("E-2", "status: complete\nclosed: 2020-01-01\ncurrent_node: backlog");
    env.hand_written("E-3", "status: complete\nimported: {from: beads, id: b-1, digest: d}");
    env.add("E-4", &[]);
    env.edit(&env.work_file("E-4"), "status: active", "status: complete");
    let answer = env.exits(1, &["audit", "--fix"]);
    assert_eq!(about(&answer, "ungated"), ["E-2", "E-4"]);
    assert_eq!(answer["fixed"], json!([]), "an ungated completion gets no summary");
    env.sprag(&["audit"]).says("2 items finished before sprag was adopted");
}

#[test]
fn fix_brings_files_back_into_agreement_and_a_second_run_does_nothing() {
    let env = TestEnv::with_closed_item();
    env.add("W-2", &["--start"]);
    env.commit("another");
    env.edit(&env.document("W-1", "plan"), "status: complete", "status: approved");
    env.remove("project-brain/tasks");
    env.edit(&env.work_file("W-2"), "current_node: plan", "current_node: close");
    let found = env.exits(1, &["audit"]);
    assert_eq!(kinds(&found, "error"), ["ungated"]);
    assert_eq!(kinds(&found, "warning"), ["gap", "status-sync"]);
    let repaired = env.ok(&["audit", "--fix"]);
    assert_eq!(
        (repaired["fixed"].as_array().unwrap().len(), &repaired["findings"]),
        (3, &json!([]))
    );
    assert_eq!(env.git(&["status", "--porcelain", "--", "docs"]), "");
    assert!(env.read("project-brain/tasks/TASK-W-1.md").contains("The default must stay."));
    assert_eq!(env.ok(&["audit", "--fix"])["fixed"], json!([]));
}

#[test]
fn work_that_looks_done_and_is_open_is_a_gap() {
    let env = TestEnv::project();
    ["A-1", "A-2", "A-3"].iter().for_each(|id| env.hand_written(id, "current_node: backlog"));
    env.write("docs/plans/PLAN-A-1-x.md", "---\nstatus: complete\n---\n");
    env.write(
        "docs/investigations/INVESTIGATION-A-3-x.md",
        "## Spawned Work Items\n\n- [ ] **A-8: never made**\n- A-1\n",
    );
    env.commit("Greet people\n\nCloses A-2.");
    let answer = env.ok(&["audit"]);
    assert_eq!(about(&answer, "gap"), ["A-1", "A-2"]);
    assert_eq!(about(&answer, "ghost-id"), ["A-3"]);
}

#[test]
fn started_work_goes_stale_by_sessions_or_else_by_days() {
    let project = TestEnv::project();
    let on = |day: u32| project.with_var("SPRAG_NOW", &format!("2030-01-{day:02}T12:00:00Z"));
    on(1).add("W-1", &["--start"]);
    on(1).add("W-2", &[]);
    assert!(about(&on(14).ok(&["audit"]), "stale").is_empty());
    assert_eq!(about(&on(15).ok(&["audit"]), "stale"), ["W-1"]);

    on(1).ok(&["release", "W-1"]);
    for session in 1..=10 {
        if session == 10 {
            assert!(
                about(&on(30).ok(&["audit"]), "stale").is_empty(),
                "nine sessions are recorded"
            );
        }
        let event = json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": format!("s{session}"), "cwd": project.root});
        on(2).run(crate::env::SPRAG, &["hook", "claude"], &event.to_string()).expect(0);
    }
    on(3).sprag(&["audit"]).expect(0).says("W-1 has stood in plan for 10 agent sessions");
}

#[test]
fn a_number_that_two_branches_gave_out_is_renumbered_with_its_references() {
    let env = TestEnv::project();
    env.git(&["switch", "-qc", "ours"]);
    env.ok(&["new", "Older", "--id", "W-1"]);
    env.add("W-2", &["--blocked-by", "W-1"]);
    env.commit("ours");
    env.git(&["switch", "-qc", "theirs", "main"]);
    env.item_in_close("W-1");
    env.ok(&["close", "W-1"]);
    env.commit("theirs");
    env.add("W-3", &["--blocked-by", "W-1", "--body", "After W-1, and unlike W-10."]);
    env.commit("theirs again");
    env.git(&["merge", "-q", "--no-edit", "ours"]);
    env.hand_written("X-1", "related: [W-1]");
    env.git(&["config", "--global", "blame.ignoreRevsFile", ".git-blame-ignore-revs"]);
    env.git(&["config", "--global", "blame.coloring", "highlightRecent"]);

    let answer = env.ok(&["audit", "--fix"]);
    assert_eq!(answer["fixed"][0]["message"], "renumbered W-1 to W-4");
    assert_eq!(answer["findings"], json!([]));
    assert!(answer["warnings"][0].as_str().unwrap().starts_with("docs/work/WORK-X-1.md:3:"));
    assert_eq!(env.item("W-1")["title"], "Older");
    assert_eq!(env.item("W-2")["blocked_by"], json!(["W-1"]));
    assert_eq!(env.item("W-3")["blocked_by"], json!(["W-4"]));
    assert!(env.read(&env.work_file("W-3")).contains("After W-4, and unlike W-10."));
    assert!(env.work_file("W-4").starts_with("docs/work/WORK-W-4-"));
    assert!(env.read(&env.document("W-4", "plan")).contains("backlog_id: W-4"));
    assert!(env.path("project-brain/tasks/TASK-W-4.md").exists());
    for base in ["HEAD", "ours", "main"] {
        assert_eq!(
            env.ok(&["verify", "--since", base])["findings"],
            json!([]),
            "the approval holds"
        );
    }
}

#[test]
fn two_copies_of_one_item_are_left_to_a_person() {
    let env = TestEnv::project();
    env.add("W-1", &[]);
    env.write("docs/work/archive/WORK-W-1.md", env.read(&env.work_file("W-1")));
    assert_eq!(env.exits(1, &["audit", "--fix"])["fixed"], json!([]));
}

#[test]
fn a_file_in_the_wrong_status_folder_is_found_and_refiled() {
    let env = TestEnv::project();
    env.ok(&["config", "layout", "by-status"]);
    env.add("W-1", &[]);
    let dropped = env.ok(&["drop", "W-1", "--reason", "No."]);
    assert_eq!(dropped["item"]["path"], "docs/work/archive/WORK-W-1-item-w-1.md");
    env.add("W-2", &[]);
    let home = env.work_file("W-2");
    std::fs::rename(env.path(&home), env.path("docs/work/archive/WORK-W-2-item-w-2.md")).unwrap();
    assert_eq!(about(&env.ok(&["audit"]), "status-sync"), ["W-2"]);
    env.ok(&["audit", "--fix"]);
    assert_eq!(env.work_file("W-2"), home);
}

#[test]
fn the_live_documents_of_a_dropped_item_are_found_and_abandoned() {
    let env = TestEnv::project();
    env.hand_written("A-1", "status: archived");
    let papers =
        [("docs/plans/PLAN-A-1.md", "draft"), ("docs/investigations/INV-A-1.md", "active")];
    papers
        .iter()
        .for_each(|(path, status)| env.write(path, format!("---\nstatus: {status}\n---\n")));
    assert_eq!(about(&env.ok(&["audit"]), "status-sync"), ["A-1", "A-1"]);
    assert_eq!(env.ok(&["audit", "--fix"])["findings"], json!([]));
    papers.iter().for_each(|(path, _)| assert!(env.read(path).contains("status: abandoned")));
}

#[test]
fn a_second_live_document_of_one_item_is_a_duplicate() {
    let env = TestEnv::project();
    env.add("W-1", &["--category", "investigation", "--start"]);
    let twin = "docs/investigations/INV-2.md";
    for path in [twin, "docs/plans/PLAN-2.md"] {
        env.write(path, "---\nbacklog_id: w-1\nstatus: active\n---\n");
    }
    assert_eq!(about(&env.ok(&["audit"]), "duplicate-id").len(), 1);
    env.edit(twin, "active", "superseded");
    assert_eq!(env.ok(&["audit"])["findings"], json!([]));
}

#[test]
fn an_investigation_without_an_item_goes_stale() {
    let env = TestEnv::project();
    let path = "docs/investigations/INV-cache.md";
    env.write(path, "---\nstatus: active\ndate: 2030-01-01\n---\n");
    let on = |day: u32| env.with_var("SPRAG_NOW", &format!("2030-01-{day:02}T12:00:00Z"));
    assert_eq!(on(14).ok(&["audit"])["findings"], json!([]));
    on(15).sprag(&["audit"]).expect(0).says("has no item, and has been active for 14 days");
    env.edit(path, "active", "complete");
    assert_eq!(on(15).ok(&["audit"])["findings"], json!([]));
}

#[test]
fn blocked_with_no_blocker_is_warned_of() {
    let env = TestEnv::project();
    env.hand_written("A-1", "status: blocked");
    env.hand_written("A-2", "status: blocked\nblocked_by: [A-1]");
    assert_eq!(about(&env.ok(&["audit"]), "status-sync"), ["A-1"]);
}

#[test]
fn a_commit_finishes_no_item_that_was_filed_after_it() {
    let env = TestEnv::project();
    let old = env.with_var("GIT_COMMITTER_DATE", "2014-09-18T12:00:00Z");
    old.git(&["commit", "-q", "--allow-empty", "-m", "Fix a leak"]);
    env.add("A", &[]);
    assert_eq!(env.ok(&["audit"])["findings"], serde_json::json!([]));
    env.commit("Fix a");
    env.sprag(&["audit"]).says("says that it finishes it");
}
