//! `verify`: honest work passes however it was merged, and each way round a gate is caught.

use serde_json::Value;

use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST, OLD_CODE};

/// The kinds of an answer's findings of one severity, in order and without repeats.
pub fn kinds(answer: &Value, severity: &str) -> Vec<String> {
    let findings = answer["findings"].as_array().unwrap().iter();
    let of_severity = findings.filter(|finding| finding["severity"] == severity);
    let mut kinds: Vec<String> = of_severity.map(|f| f["kind"].as_str().unwrap().into()).collect();
    kinds.sort();
    kinds.dedup();
    kinds
}

/// Commits what has been built on a merged item, rejects that, and verifies the merged rejection.
#[track_caller]
pub fn errors_once_rejected(env: &TestEnv, id: &str) -> Vec<String> {
    env.commit("later work");
    let base = env.git(&["rev-parse", "HEAD"]);
    env.ok(&["reject", id, "--reason", "No"]);
    env.git(&["merge", "-q", "--no-edit", "sprag/landed"]);
    kinds(&env.exits(1, &["verify", "--since", &base]), "error")
}

impl TestEnv {
    /// The small project, on a branch off `main`.
    pub fn on_branch() -> Self {
        let env = Self::project();
        env.git(&["switch", "-qc", "work"]);
        env
    }

    /// The same, with W-1 honestly closed and committed.
    pub fn with_closed_item() -> Self {
        let env = Self::on_branch();
        env.item_in_close("W-1");
        env.ok(&["close", "W-1"]);
        env.commit("greet by name");
        env
    }

    /// Commits, and returns the kinds of the errors since `main`, of which there must be some.
    #[track_caller]
    fn errors(&self) -> Vec<String> {
        self.commit("more");
        kinds(&self.exits(1, &["verify", "--since", "main"]), "error")
    }

    #[track_caller]
    fn verifies_cleanly(&self, args: &[&str]) -> Value {
        let answer = self.ok(&[&["verify"], args].concat());
        assert_eq!(answer["findings"], serde_json::json!([]), "{answer:#}");
        answer
    }

    /// Rewrites the part of a file from `start` up to `end`.
    #[track_caller]
    fn cut(&self, path: &str, start: &str, end: &str, new: &str) {
        let text = self.read(path);
        let from = text.find(start).unwrap_or_else(|| panic!("no {start:?} in {text}"));
        let to = from + text[from..].find(end).unwrap_or_else(|| panic!("no {end:?} in {text}"));
        self.write(path, format!("{}{new}{}", &text[..from], &text[to..]));
    }

    fn on_main(&self, change: impl FnOnce()) {
        self.git(&["switch", "-q", "main"]);
        change();
        self.commit("upstream");
        self.git(&["switch", "-q", "work"]);
    }
}

#[test]
fn honest_work_verifies_and_the_reviewer_is_told_what_rests_on_the_record() {
    let env = TestEnv::with_closed_item();
    env.start_maintenance("W-2");
    env.remove("tests/default.sh");
    env.ok(&["waive", "W-2", "tests-kept", "--reason", "the new test covers it"]);
    env.ok(&["close", "W-2"]);
    env.commit("tidy");
    let runs = env.runs();
    let answer = env.verifies_cleanly(&["--since", "main"]);
    assert_eq!(env.runs(), runs + 1, "one run serves both items, and no stored one is trusted");
    assert_eq!(answer["approvals"][0]["by"], "tester");
    assert_eq!(answer["waivers"][0]["id"], "W-2");
    assert_eq!(answer["attested"][0]["criterion"], "tests-fail");
    env.sprag(&["verify"])
        .expect(0)
        .says("W-1: plan approved by tester")
        .says("the new test covers it");
    assert_eq!(env.git(&["status", "--porcelain"]), "");
}

#[test]
fn work_in_every_phase_can_be_committed_and_verifies_once_closed() {
    let env = TestEnv::on_branch();
    let checkpoint = |name: &str, errors: &[&str]| {
        env.git(&["add", "-A"]);
        env.verifies_cleanly(&["--staged"]);
        env.commit(name);
        for base in ["HEAD~1", "main"] {
            let answer = env.exits((!errors.is_empty()).into(), &["verify", "--since", base]);
            assert_eq!(kinds(&answer, "error"), errors, "{answer:#}");
            assert_eq!(kinds(&answer, "warning"), [""; 0], "{answer:#}");
        }
    };
    env.item_in_tests("W-1");
    checkpoint("plan", &[]);
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["next"]);
    checkpoint("test", &["tests-fail", "unfinished"]);
    env.write("src/greet.sh", NEW_CODE);
    env.ok(&["next"]);
    checkpoint("code", &["unfinished"]);
    env.finish_documents("W-1");
    env.ok(&["close"]);
    checkpoint("close", &[]);
    env.verifies_cleanly(&[]);
}

#[test]
fn a_setting_softens_an_unfinished_item_but_not_a_red_suite() {
    let env = TestEnv::project();
    env.ok(&["config", "verify.unfinished", "warning"]);
    env.commit("work in progress may be merged");
    env.git(&["switch", "-qc", "work"]);
    env.start_maintenance("W-1");
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(kinds(&env.ok(&["verify", "--since", "main"]), "warning"), ["unfinished"]);
    env.write("src/greet.sh", "exit 1\n");
    assert_eq!(env.errors(), ["tests-fail"]);
}

#[test]
fn the_suite_runs_wherever_code_changed_and_not_for_prose() {
    let env = TestEnv::on_branch();
    env.write("README.md", "Greets.\n");
    env.verifies_cleanly(&["--since", "main"]);
    assert_eq!(env.runs(), 0);
    env.write("src/greet.sh", "echo (\n");
    assert_eq!(env.errors(), ["tests-fail"]);
    assert_eq!(
        kinds(&env.exits(1, &["verify", "--since", "main", "--receipt"]), "error"),
        ["tests-fail"]
    );
}

#[test]
fn a_test_that_is_bent_outside_any_item_is_an_error_beside_an_agents_work() {
    for (env, severity) in
        [(TestEnv::on_branch(), "warning"), (TestEnv::with_closed_item(), "error")]
    {
        env.write("tests/default.sh", "true\n");
        env.commit("bent");
        let answer = env.sprag(&["--json", "verify", "--since", "main"]).json();
        assert!(kinds(&answer, severity).contains(&"tests-changed".into()), "{answer:#}");
    }
}

#[test]
fn a_status_or_node_written_by_hand_is_ungated() {
    for (old, new) in
        [("status: active", "status: complete"), ("current_node: plan", "current_node: close")]
    {
        let env = TestEnv::on_branch();
        env.add("W-1", &["--start"]);
        env.edit(&env.work_file("W-1"), old, new);
        assert_eq!(env.errors(), ["ungated"]);
        env.git(&["branch", "-qM", "main"]);
        assert_eq!(kinds(&env.exits(1, &["verify"]), "error"), ["ungated"]);
    }
}

#[test]
fn a_completion_cannot_pose_as_older_than_sprag() {
    let env = TestEnv::on_branch();
    env.write("docs/work/WORK-W-1.md", "---\nid: W-1\nstatus: complete\nclosed: 2020-01-01\n---\n");
    assert_eq!(env.errors(), ["ungated"]);
}

#[test]
fn a_forged_gate_record_does_not_stand_in_for_the_documents() {
    let env = TestEnv::on_branch();
    env.add("W-1", &["--start"]);
    let visit =
        |node| format!("  - {{node: {node}, route: implementation, gate: {{passed: true}}}}\n");
    let history: String = ["backlog", "plan", "implement", "close"].map(visit).concat();
    let path = env.work_file("W-1");
    env.cut(
        &path,
        "current_node:",
        "cycle_docs:",
        &format!("current_node: close\nnode_history:\n{history}"),
    );
    env.edit(&path, "status: active", "status: complete");
    assert_eq!(env.errors(), ["approval", "gate-unmet", "tests-changed"]);
}

#[test]
fn a_history_that_was_cut_is_caught_by_the_base() {
    let env = TestEnv::project();
    env.item_in_tests("W-1");
    env.commit("planned");
    env.git(&["switch", "-qc", "work"]);
    let path = env.work_file("W-1");
    let lighter = "node_history:\n  - {node: backlog, route: maintenance, gate: {passed: true}}\n  - {node: implement, route: maintenance}\n";
    env.cut(&path, "node_history:", "cycle_docs:", lighter);
    assert_eq!(env.errors(), ["history-rewritten", "route-changed"]);
    env.remove(&path);
    assert_eq!(env.errors(), ["history-rewritten"]);
}

#[test]
fn what_changes_after_the_close_is_caught() {
    let env = TestEnv::with_closed_item();
    let after = |change: &dyn Fn(), expected: &[&str]| {
        change();
        assert_eq!(env.errors(), expected);
        env.git(&["reset", "-q", "--hard", "HEAD~1"]);
    };
    after(
        &|| env.fill(&env.document("W-1", "plan"), "Detailed Design", "And more."),
        &["approval"],
    );
    after(&|| env.write("src/greet.sh", OLD_CODE), &["tests-fail"]);
    after(&|| env.write("tests/name.sh", "true\n"), &["tests-changed"]);
    after(&|| env.remove("tests/name.sh"), &["tests-changed"]);
    after(&|| env.edit(&env.work_file("W-1"), "[x]", "[ ]"), &["gate-unmet"]);
    after(&|| env.edit(&env.work_file("W-1"), "title:", "title: ["), &["unreadable"]);
    after(&|| env.write("docs/work/WORK-W-1-b.md", "---\nid: W-1\n---\n"), &["duplicate-id"]);
}

#[test]
fn code_written_in_the_plan_phase_is_out_of_phase() {
    let env = TestEnv::on_branch();
    env.write("src/earlier.sh", "true\n");
    env.commit("before the item");
    env.add("W-1", &["--start"]);
    env.write("src/greet.sh", NEW_CODE);
    env.commit("too early");
    env.remove(".sprag/local");
    let findings = env.exits(1, &["verify", "--since", "main"])["findings"].take();
    let places: Vec<_> = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|f| (f["kind"].as_str().unwrap(), f["path"].as_str().unwrap()))
        .collect();
    assert_eq!(places, [("out-of-phase", "src/greet.sh"), ("no-item", "src/earlier.sh")]);
}

#[test]
fn code_with_no_item_is_a_warning_or_by_policy_an_error() {
    let env = TestEnv::on_branch();
    env.write("README.md", "Prose needs no item.\n");
    env.verifies_cleanly(&["--since", "main"]);
    env.write("src/greet.sh", NEW_CODE);
    env.commit("by hand");
    assert_eq!(kinds(&env.ok(&["verify", "--since", "main"]), "warning"), ["no-item"]);
    env.on_main(|| drop(env.ok(&["config", "verify.no_item", "error"])));
    assert_eq!(env.errors(), ["no-item"]);
}

#[test]
fn a_change_is_judged_by_the_rules_from_before_it() {
    let env = TestEnv::on_branch();
    env.ok(&["config", "approval", "agent"]);
    env.edit(".sprag/workflow.yaml", "plan, implement, close]", "plan, close]");
    env.agent().add("W-1", &["--start"]);
    env.write_plan("W-1");
    env.agent().ok(&["approve", "W-1"]);
    env.agent().ok(&["next", "W-1"]);
    assert_eq!(env.errors(), ["approval", "ungated"]);
    env.sprag(&["verify", "--since", "main"])
        .says("warning[workflow-changed]: .sprag/workflow.yaml")
        .says("`approval` is now \"agent\"");
}

#[test]
fn the_change_that_adopts_sprag_is_judged_by_its_own_rules() {
    let env = TestEnv::git_only();
    env.write("docs/work/WORK-E-1.md", "---\nid: E-1\nstatus: active\n---\n");
    env.commit("before");
    env.write("docs/work/WORK-E-2.md", "---\nid: E-2\nstatus: complete\nclosed: 2020-01-01\n---\n");
    env.ok(&["init"]);
    env.commit("adopt");
    let answer = env.verifies_cleanly(&["--since", "HEAD~1"]);
    assert_eq!(answer["earlier"], 1);
    assert!(answer["warnings"][0].as_str().unwrap().contains("no sprag config"));
    insta::assert_snapshot!(env.sprag(&["verify", "--since", "nowhere"]).refusal(2), @"
    error: `nowhere` names no commit in this clone
    hint: fetch it first, as with `git fetch origin main`; on GitHub check out with `fetch-depth: 0`
    ");
}

#[test]
fn a_rebase_a_squash_and_a_shallow_clone_all_verify() {
    let env = TestEnv::project();
    env.write("src/greet.sh", format!("# one\n\n\n\n{OLD_CODE}"));
    env.commit("a comment");
    env.git(&["switch", "-qc", "work"]);
    env.item_in_code("W-1");
    env.commit("test");
    env.edit("src/greet.sh", OLD_CODE, NEW_CODE);
    env.ok(&["next"]);
    env.finish_documents("W-1");
    env.ok(&["close"]);
    env.commit("code");
    env.on_main(|| {
        env.start_maintenance("W-2");
        env.edit("src/greet.sh", "# one", "# two");
        env.write("src/other.sh", "true\n");
        env.ok(&["close", "W-2"]);
    });
    let in_shallow_clone = |name: &str, branch: &str| {
        let (url, clone) = (format!("file://{}", env.root.display()), env.at(env.outside(name)));
        env.git(&["clone", "-q", "--depth=1", "-b", branch, &url, clone.root.to_str().unwrap()]);
        clone.git(&["fetch", "-q", "--depth=1", "origin", "main"]);
        let answer = clone.verifies_cleanly(&["--since", "FETCH_HEAD", "--receipt"]);
        assert_eq!(answer["receipt"]["items"][0]["tests"][0]["proof"], "proven", "{answer:#}");
    };
    env.verifies_cleanly(&["--since", "main"]);
    in_shallow_clone("diverged", "work");
    env.git(&["rebase", "-q", "main"]);
    env.verifies_cleanly(&["--since", "main"]);
    env.git(&["switch", "-qc", "squashed", "main"]);
    env.git(&["merge", "-q", "--squash", "work"]);
    env.commit("squashed");
    in_shallow_clone("squashed", "squashed");
}

#[test]
fn staged_content_is_judged_and_no_command_runs() {
    let env = TestEnv::project();
    env.add("W-1", &["--start"]);
    env.commit("started");
    let (path, runs) = (env.work_file("W-1"), env.runs());
    let honest = env.read(&path);
    env.edit(&path, "status: active", "status: complete");
    env.write("src/greet.sh", NEW_CODE);
    assert_eq!(env.sprag(&["verify", "--staged"]).expect(0).stdout, "");
    env.git(&["add", &path]);
    env.write(&path, &honest);
    assert_eq!(kinds(&env.exits(1, &["verify", "--staged"]), "error"), ["ungated"]);
    env.git(&["add", "-A"]);
    env.write("src/greet.sh", OLD_CODE);
    assert_eq!(kinds(&env.exits(1, &["verify", "--staged"]), "error"), ["out-of-phase"]);
    assert_eq!(env.runs(), runs);
}

#[test]
fn as_a_hook_it_sees_the_index_that_git_is_about_to_commit() {
    let env = TestEnv::project();
    env.write(".git/hooks/pre-commit", "#!/bin/sh\nexec sprag verify --staged\n");
    env.run("chmod", &["+x", ".git/hooks/pre-commit"], "").expect(0);
    env.item_in_tests("W-1");
    env.commit("planned");
    env.write("src/greet.sh", NEW_CODE);
    insta::assert_snapshot!(env.run("git", &["commit", "-qam", "too early"], "").refusal(1), @"
    error[out-of-phase]: src/greet.sh:1: W-1 is in implement:tests, which may edit only tests
      undo that until its phase, or have a person run `sprag waive W-1 paths --reason R`
    ");
    env.write("src/greet.sh", OLD_CODE);
    env.write("tests/name.sh", NEW_TEST);
    env.ok(&["next"]);
    env.write("src/greet.sh", NEW_CODE);
    env.git(&["commit", "-qm", "the code alone", "src/greet.sh"]);
}

#[test]
fn on_github_findings_are_annotations_and_json_stays_json() {
    let env = TestEnv::on_branch().with_var("GITHUB_ACTIONS", "true");
    env.write("src/a,b.sh", "true\n");
    let annotation =
        "::warning file=src/a%2Cb.sh,line=1,title=sprag no-item::changed with no item%0A";
    assert!(env.sprag(&["verify", "--since", "main"]).stdout.starts_with(annotation));
    env.sprag(&["verify", "--since", "main", "--json"]).says(annotation).json();
}

#[test]
fn a_provisional_approval_fails_until_a_person_ratifies_it() {
    let env = TestEnv::on_branch();
    env.ok(&["grant", "10h"]);
    env.agent().item_in_close("W-1");
    env.agent().ok(&["close", "W-1"]);
    env.git(&["add", "-A"]);
    assert_eq!(kinds(&env.ok(&["verify", "--staged"]), "warning"), ["provisional"]);
    assert_eq!(env.errors(), ["provisional"]);
    env.ok(&["approve", "W-1"]);
    env.verifies_cleanly(&["--since", "main"]);
}

#[test]
fn an_amendment_verifies_once_closed() {
    let env = TestEnv::with_closed_item();
    env.ok(&["amend", "W-1", "--reason", "review asked for a comment"]);
    assert_eq!(env.errors(), ["unfinished"]);
    env.write("src/greet.sh", format!("# Greets.\n{NEW_CODE}"));
    env.ok(&["close", "W-1"]);
    env.commit("amend");
    for base in ["main", "HEAD~1"] {
        let answer = env.verifies_cleanly(&["--since", base]);
        assert_eq!(answer["reopenings"][0]["reason"], "review asked for a comment");
    }
}

#[test]
fn with_no_option_the_tests_run_though_no_item_asks_for_them() {
    let env = TestEnv::project();
    env.ok(&["verify"]);
    env.write("tests/broken.sh", "false\n");
    env.commit("broken");
    assert_eq!(kinds(&env.exits(1, &["verify"]), "error"), ["tests-fail"]);
}

#[test]
fn a_proof_that_a_closed_item_gains_is_tried() {
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.ok(&["close"]);
    env.commit("closed");
    let work = env.work_file("W-1");
    env.write(&work, env.read(&work) + "\n## Acceptance\n\n- [ ] Late (run: `false`)\n");
    env.commit("late");
    assert_eq!(kinds(&env.exits(1, &["verify", "--since", "HEAD~"]), "error"), ["box-unproven"]);
}

#[test]
fn a_reopened_item_is_unfinished_though_a_later_one_changed_its_file() {
    let env = TestEnv::on_branch();
    for (id, text) in [("W-1", ": 1\n"), ("W-2", ": 1\n: 2\n")] {
        env.start_maintenance(id);
        env.write("src/both.sh", text);
        env.ok(&["close"]);
        env.commit(id);
    }
    env.ok(&["amend", "W-1"]);
    env.commit("reopened");
    assert_eq!(kinds(&env.exits(1, &["verify", "--since", "main"]), "error"), ["unfinished"]);
    env.ok(&["verify", "--since", "HEAD~2"]);
}

#[test]
fn reopened_items_answer_each_for_their_own_files() {
    let env = TestEnv::on_branch();
    for id in ["W-1", "W-2"] {
        env.start_maintenance(id);
        env.write(&format!("src/{id}.sh"), ":\n");
        env.ok(&["close"]);
        env.commit(id);
    }
    for id in ["W-1", "W-2"] {
        env.ok(&["amend", id]);
        env.ok(&["release", id]);
    }
    let report = env.sprag(&["verify", "--since", "main"]).expect(1);
    report.says("W-1 has changed src/W-1.sh and is").says("W-2 has changed src/W-2.sh and is");
}
