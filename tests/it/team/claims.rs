//! Claims among the processes and worktrees of one repository.

use std::collections::BTreeSet;

use super::crowd::{race_for, together};
use crate::env::TestEnv;

const NOON: &str = "2030-01-01T12:00:00Z";

#[test]
fn one_of_many_worktrees_wins() {
    let env = TestEnv::with_chores(&["W-1"]);
    let actors: Vec<TestEnv> = (0..6).map(|n| env.worktree_for(&format!("agent{n}"))).collect();
    let winner = race_for(&actors, "W-1");
    assert_eq!(env.item("W-1")["claimed_by"], format!("agent{winner}"));
    assert!(env.ids(&["ready"]).is_empty());
}

#[test]
fn start_without_an_id_gives_each_caller_another_item_even_with_no_names() {
    let env = TestEnv::with_chores(&[]);
    (0..6).for_each(|n| drop(env.add(&format!("W-{n}"), &[])));
    let outcomes = together(&vec![env.clone(); 8], |_, actor| actor.sprag(&["--json", "start"]));
    let (won, lost): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(|it| it.code == 0);
    let items: BTreeSet<String> = won.iter().map(|it| it.json()["slug"].to_string()).collect();
    assert_eq!((won.len(), items.len()), (6, 6));
    lost.into_iter()
        .for_each(|it| assert_eq!(it.expect(1).json()["error"]["code"], "nothing-ready"));
}

#[test]
fn any_use_of_an_item_renews_its_lease() {
    let env = TestEnv::with_chores(&[]);
    env.add("W-1", &[]);
    let (ann, bob) = (env.as_actor("ann"), env.as_actor("bob"));
    ann.at_time(NOON).ok(&["start", "W-1"]);
    let uses: [&[&str]; 4] = [&["note", "W-1", "x"], &["check"], &["next"], &["set", "W-1", "a=b"]];
    for (hour, command) in (13..).zip(uses) {
        ann.at_time(&format!("2030-01-01T{hour}:00:00Z")).sprag(command);
        let before_its_end = bob.at_time(&format!("2030-01-01T{}:59:00Z", hour + 1));
        before_its_end.fails_with(1, "claimed", &["start", "W-1"]);
    }
    // Another's note is no sign of the holder's life.
    bob.at_time("2030-01-01T17:59:00Z").ok(&["note", "W-1", "still there?"]);
    bob.at_time("2030-01-01T18:01:00Z").ok(&["start", "W-1"]);
}

#[test]
fn a_holder_whose_item_was_taken_never_advances_it() {
    let env = TestEnv::with_chores(&["W-1"]);
    let (ann, bob) = (env.worktree_for("ann"), env.worktree_for("bob"));
    ann.at_time(NOON).ok(&["start", "W-1"]);
    let before = ann.read(&ann.work_file("W-1"));
    let [ann, bob] = [ann, bob].map(|actor| actor.at_time("2030-01-01T15:00:00Z"));
    assert_eq!(bob.ids(&["ready"]), ["W-1"]);
    bob.ok(&["start", "W-1"]);
    for command in ["next", "close"] {
        ann.fails_with(1, "claimed", &[command, "W-1"]);
        ann.at_time("2030-01-02T00:00:00Z").fails_with(1, "claimed", &[command, "W-1"]);
    }
    bob.ok(&["close", "W-1"]);
    ann.fails_with(1, "closed-elsewhere", &["close", "W-1"]);
    assert_eq!(ann.read(&ann.work_file("W-1")), before);
}

#[test]
fn a_claim_ends_with_its_worktree_or_a_release_or_a_take() {
    let env = TestEnv::with_chores(&["W-1"]);
    let [ann, bob, cy] = ["ann", "bob", "cy"].map(|name| env.worktree_for(name));
    ann.ok(&["start", "W-1"]);
    bob.fails_with(1, "claimed", &["release", "W-1"]);
    ann.ok(&["release"]);
    bob.ok(&["start"]);
    cy.ok(&["start", "W-1", "--take"]);
    bob.fails_with(1, "claimed", &["next", "W-1"]);
    env.git(&["worktree", "remove", "--force", cy.root.to_str().unwrap()]);
    ann.ok(&["start", "W-1"]);
}

#[test]
fn an_item_closed_on_an_unmerged_branch_is_not_handed_out_again() {
    let env = TestEnv::with_chores(&["W-1"]);
    env.add_chore("W-2", &["--blocked-by", "W-1"]);
    env.commit("more");
    let (ann, bob) = (env.worktree_for("ann"), env.worktree_for("bob"));
    ann.ok(&["start", "W-1"]);
    ann.ok(&["close"]);
    let refusals = || {
        assert!(bob.ids(&["ready"]).is_empty());
        let starts: [&[&str]; 3] = [&["start", "W-1"], &["start", "W-2"], &["start"]];
        starts.map(|start| bob.sprag(start).refusal(1)).concat()
    };
    insta::assert_snapshot!(refusals(), @"
    error: W-1 was closed by ann on branch ann in [TMP]/ann, which is not merged here
    hint: once it is committed there, run `git merge ann`; if that work was abandoned, run `sprag start W-1 --take`
    warning: W-1 was closed by ann on branch ann in [TMP]/ann, which is not merged here; once it is committed there, run `git merge ann`
    error: W-2 cannot leave backlog:
    - docs/work/WORK-W-2-item-w-2.md:15: W-2 is blocked by W-1 [blockers]
    hint: finish W-1 first, or merge the branch that did (`sprag show W-1`); then run `sprag start W-2`
    error: no item is ready
    hint: W-1 was closed by ann on branch ann in [TMP]/ann, which is not merged here; once it is committed there, run `git merge ann`
    blocked: W-2
    ");
    assert_eq!(ann.ids(&["ready"]), ["W-2"]);

    // Once it is committed, git alone knows.
    ann.commit("W-1");
    env.git(&["worktree", "remove", ann.root.to_str().unwrap()]);
    env.remove(".sprag/local");
    insta::assert_snapshot!(refusals(), @"
    error: W-1 was closed by ann on branch ann, which is not merged here
    hint: run `git merge ann`; if that work was abandoned, run `sprag start W-1 --take`
    warning: W-1 was closed by ann on branch ann, which is not merged here; run `git merge ann`
    error: W-2 cannot leave backlog:
    - docs/work/WORK-W-2-item-w-2.md:15: W-2 is blocked by W-1 [blockers]
    hint: finish W-1 first, or merge the branch that did (`sprag show W-1`); then run `sprag start W-2`
    error: no item is ready
    hint: W-1 was closed by ann on branch ann, which is not merged here; run `git merge ann`
    blocked: W-2
    ");
    bob.git(&["merge", "-q", "ann"]);
    assert_eq!(bob.ok(&["start"])["slug"], "W-2");
}

#[test]
fn abandoned_work_frees_its_item() {
    let env = TestEnv::with_chores(&["W-1", "W-2"]);
    let ann = env.worktree_for("ann");
    ann.do_chore("W-1");
    ann.do_chore("W-2");
    env.ok(&["start", "W-2", "--take"]);
    env.ok(&["close", "W-2"]);
    ann.git(&["reset", "-q", "--hard", "main"]);
    assert_eq!(env.ids(&["ready"]), ["W-1"]);
}

#[test]
fn another_item_with_the_same_id_on_a_branch_hides_nothing() {
    let env = TestEnv::with_chores(&[]);
    let ann = env.worktree_for("ann");
    ann.ok(&["new", "Something else", "--id", "W-1"]);
    ann.ok(&["drop", "W-1", "--reason", "no need"]);
    env.add("W-1", &[]);
    assert_eq!(env.ids(&["ready"]), ["W-1"]);
    ann.commit("dropped");
    assert_eq!(env.ids(&["ready"]), ["W-1"]);
}
