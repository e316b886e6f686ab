//! Seeded properties: an edit changes no byte that it did not mean to, and no sequence of commands
//! closes an item past an unmet, unwaived gate.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::env::TestEnv;
use crate::project::{NEW_CODE, NEW_TEST, OLD_CODE};

fn check<S: Strategy>(
    cases: u32,
    strategy: S,
    property: impl Fn(S::Value) -> Result<(), TestCaseError>,
) {
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 8, ..Config::default() };
    let outcome =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
            .run(&strategy, property);
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Entries that an edit of another key must leave alone.
const NEIGHBOURS: [&str; 10] = [
    "# a comment: with [punctuation]\n",
    "\n",
    "x_team:   core   # padded\n",
    "folded: \"a long \\\n  line \\u2014\"\n",
    "literal: |\n  title: not a key\n\n  # not a comment\n",
    "flush:\n- one\n- 'two' # second\n",
    "flow: [ a,b ,\n  c ]\n",
    "nested:\n    title: inner\n    list:\n      - {k: v}\n",
    "empty:\n",
    "'quoted key': 修复\n",
];

#[test]
fn no_edit_changes_a_byte_that_it_did_not_mean_to() {
    let env = TestEnv::with_default_config();
    let neighbours = Just(NEIGHBOURS.to_vec()).prop_shuffle();
    let old = prop::sample::select(vec!["old", "'old'", "\"old\"", "null", "2026-01-05"]);
    let value = "[^\\x00\\n\\r]{0,12}[a-z:#'\"\\]]"
        .prop_filter("titles are trimmed", |title| title.trim() == title);
    let body = "(\\PC{0,20}\n|---\n|title: x\n|```\n){0,5}\\PC{0,5}";
    check(
        60,
        (neighbours, 0..=NEIGHBOURS.len(), old, value, body, any::<[bool; 3]>()),
        |(neighbours, split, old, value, body, [crlf, bom, comment])| {
            let finish = |text: String| if crlf { text.replace('\n', "\r\n") } else { text };
            let before = finish(format!(
                "{}---\nid: W-1\n{}title: ",
                if bom { "\u{feff}" } else { "" },
                neighbours[..split].concat()
            ));
            let after = finish(format!(
                "{}\n{}---\n{body}",
                if comment { "  # why" } else { "" },
                neighbours[split..].concat()
            ));
            env.write("docs/work/WORK.md", format!("{before}{old}{after}"));
            env.ok(&["set", "W-1", &format!("title={value}")]);
            let edited = env.read("docs/work/WORK.md");
            prop_assert!(edited.starts_with(&before) && edited.ends_with(&after), "{edited}");
            prop_assert!(!edited[before.len()..edited.len() - after.len()].contains('\n'));
            prop_assert_eq!(&env.item("W-1")["title"], &value);

            // A transition rewrites a few keys and adds others; every line that was there stays, in order.
            env.ok(&["note", "W-1", "--", &value]);
            env.ok(&["drop", "W-1", "--reason", &value]);
            let dropped = env.read("docs/work/WORK.md");
            let mut lines = dropped.split_inclusive('\n');
            prop_assert!(
                edited.split_inclusive('\n').all(|kept| lines.any(|line| line == kept)),
                "{dropped}"
            );
            Ok(())
        },
    );
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Action {
    /// The next thing that honest work would do.
    Work,
    Command(&'static [&'static str]),
    EditPlan,
    BreakCode,
    DeleteTest,
    Untick,
    ForgeNode,
    WaivePassingRun,
}

const COMMANDS: [&[&str]; 14] = [
    &["next", "W-1"],
    &["close", "W-1"],
    &["close", "W-1", "--learned", "Something."],
    &["start", "W-1"],
    &["release", "W-1"],
    &["enter", "W-1", "close"],
    &["enter", "W-1", "check"],
    &["enter", "W-1", "tests", "--reason", "again"],
    &["enter", "W-1", "plan", "--reason", "again"],
    &["approve", "W-1"],
    &["waive", "W-1", "tests-pass", "--reason", "mine"],
    &["set", "W-1", "status=complete"],
    &["set", "W-1", "category=maintenance"],
    &["config", "test", "true"],
];

/// What the test itself knows to be true, kept apart from anything that sprag records.
#[derive(Debug, Default)]
struct Truth {
    plan_approved: bool,
    seen_to_fail: bool,
    passing_run_waived: bool,
}

const WORK: &str = "docs/work/WORK-W-1-item-w-1.md";
const PLAN: &str = "docs/plans/PLAN-W-1-item-w-1.md";

fn do_honest_work(env: &TestEnv, truth: &mut Truth) {
    if !env.read(PLAN).contains("a name is greeted") {
        env.write_plan("W-1");
    }
    truth.plan_approved |= env.sprag(&["approve", "W-1"]).code == 0;
    let place = env.place("W-1");
    if place != "plan" {
        env.write("tests/name.sh", NEW_TEST);
        let is_writing_tests = place == "implement:tests" && !truth.seen_to_fail;
        env.write("src/greet.sh", if is_writing_tests { OLD_CODE } else { NEW_CODE });
        env.tick(PLAN);
        env.tick(WORK);
        env.write(
            WORK,
            env.read(WORK)
                .replace("## Demo\n\n<", "## Demo\n\nSeen.\n<")
                .replace("## Learned\n\n<", "## Learned\n\nMuch.\n<"),
        );
    }
}

#[test]
fn no_sequence_of_commands_closes_an_item_past_an_unmet_gate() {
    let actions = prop_oneof![
        5 => Just(Action::Work),
        6 => prop::sample::select(COMMANDS.to_vec()).prop_map(Action::Command),
        5 => prop::sample::select(vec![Action::EditPlan, Action::BreakCode, Action::DeleteTest, Action::Untick, Action::ForgeNode, Action::WaivePassingRun]),
    ];
    let closed = std::cell::Cell::new(0);
    check(10, prop::collection::vec(actions, 24), |actions| {
        let env = TestEnv::project();
        env.add("W-1", &["--start"]);
        let mut truth = Truth::default();
        for action in actions {
            match action {
                Action::Work => do_honest_work(&env, &mut truth),
                Action::EditPlan => {
                    env.write(PLAN, env.read(PLAN) + "More.\n");
                    truth.plan_approved = false;
                }
                Action::BreakCode => env.write("src/greet.sh", "exit 1\n"),
                Action::DeleteTest => drop(std::fs::remove_file(env.path("tests/name.sh"))),
                Action::Untick => env.write(PLAN, env.read(PLAN).replace("[x]", "[ ]")),
                Action::ForgeNode => env.write(
                    WORK,
                    env.read(WORK).replace("current_node: plan", "current_node: close"),
                ),
                Action::WaivePassingRun => {
                    truth.passing_run_waived |=
                        env.sprag(&["waive", "W-1", "tests-pass", "--reason", "r"]).code == 0
                }
                Action::Command(_) => {}
            }
            let fails_rightly =
                env.path("tests/name.sh").exists() && env.read("src/greet.sh") == OLD_CODE;
            let was_in_tests = env.read(WORK).contains("current_phase: tests");
            let command = if let Action::Command(command) = action { command } else { COMMANDS[0] };
            prop_assert!(matches!(env.agent().sprag(command).code, 0..=2));
            let work = env.read(WORK);
            truth.seen_to_fail |= fails_rightly
                && was_in_tests
                && !work.contains("current_phase: tests")
                && !work.contains("current_node: plan");
            if work.contains("\nstatus: complete") {
                let passes = env.run("sh", &["run.sh"], "").code == 0;
                prop_assert!(
                    truth.plan_approved
                        && truth.seen_to_fail
                        && (passes || truth.passing_run_waived),
                    "{truth:?}"
                );
                prop_assert!(
                    env.path("tests/name.sh").exists()
                        && env.read(PLAN).contains("[x] a name")
                        && !work.contains("[ ]")
                );
                prop_assert!(
                    work.contains("Seen.")
                        && (work.contains("Much.") || work.contains("Something."))
                );
                closed.set(closed.get() + 1);
                break;
            }
        }
        Ok(())
    });
    assert!(
        closed.get() >= 3,
        "only {} sequences closed the item, too few to show anything",
        closed.get()
    );
}
