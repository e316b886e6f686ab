//! Changes to the tests after their failing run.

use crate::env::TestEnv;
use crate::env::unquoted;

#[test]
fn tests_count_as_revised_from_the_first_real_change_on() {
    let env = TestEnv::project();
    env.item_in_code("W-1");
    let reopen = |change: &dyn Fn()| {
        env.ok(&["enter", "W-1", "tests", "--reason", "a second look"]);
        change();
        env.ok(&["next"]);
        env.has_revised_tests()
    };
    assert!(!reopen(&|| ()));
    assert!(!env.attested().contains("changed after that"));
    assert!(reopen(&|| env.remove("tests/default.sh")));
    assert!(reopen(&|| ()));
    env.git(&["reset", "-q", "HEAD~"]);
    assert!(env.attested().contains("the tests were changed after that"));
}

#[test]
fn an_amendment_that_leaves_the_tests_alone_does_not_revise_them() {
    let env = TestEnv::project();
    env.item_in_close("W-1");
    env.ok(&["close"]);
    env.ok(&["amend", "W-1", "--reason", "review"]);
    env.ok(&["close", "W-1"]);
    assert!(!env.has_revised_tests());
}

#[test]
fn a_lost_test_is_told_with_the_way_back_that_the_route_has() {
    let env = TestEnv::project();
    env.item_in_code("W-1");
    env.remove("tests/name.sh");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave implement:code:
    - tests/name.sh:1: tests/name.sh was removed after the failing run [tests-unchanged]
    hint: restore tests/name.sh, or if the test is wrong run `sprag enter W-1 tests --reason R`; then run `sprag next W-1`
    ");
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.remove("tests/default.sh");
    insta::assert_snapshot!(unquoted(&env.held()), @"
    error: W-1 cannot leave implement:
    - tests/default.sh:1: default.sh was removed, or put where the runner does not find it [tests-kept]
    - .sprag/config.yaml:3: `sh run.sh` fails: tests/*.sh [tests-pass]
    hint: fix the above; undo that and mend the code, or if the test is wrong run `sprag approve W-1`; then run `sprag close W-1`
    ");
}
