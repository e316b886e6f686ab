//! Changes to the tests after their failing run.

use crate::env::TestEnv;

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
    env.is_held("was removed after the failing run").says("`sprag enter W-1 tests ");
    let env = TestEnv::project();
    env.start_maintenance("W-1");
    env.remove("tests/default.sh");
    env.is_held("if the test is wrong run `sprag approve W-1`");
}
