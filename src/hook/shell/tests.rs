//! Shell commands, and the writes that are read from them.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{attempt, sed};
use crate::app::agent::guard::with_real_paths;
use crate::guard::{Effect, Reach};
use crate::store::text::shell_quote;

/// The written paths below an absent folder, with `-` before a removal.
fn writes(script: &str) -> String {
    let attempt = with_real_paths(attempt(script, Path::new("/absent")));
    let shown = attempt.writes.iter().map(|write| {
        let sign = if matches!(write.effect, Effect::Remove) { "-" } else { "" };
        format!("{sign}{}", write.path.strip_prefix("/absent").unwrap_or(&write.path).display())
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_plain_forms_are_read() {
    for (script, expected) in [
        ("echo x > a; echo y >> 'b c' 2> d &> e >| f", "a b c d e f"),
        ("cat <<'EOF' > a\nrm b > c\nEOF\n", "a"),
        ("make 2>&1 | tee -a a b", "a b"),
        ("sed -i.bak -e s/a/b/ a b", "a b"),
        ("sed -i '' s/a/b/ a", "a"),
        ("sed -Ei s/a/b/ a; perl -pi -e s/a/b/ b", "a b"),
        ("mv a b; cp -r c d/; git rm -f e; git -C f mv g h", "-a b d/c -e -f/g f/h"),
        ("rm -rf -- -a src/{b,c}.py", "--a -src/b.py -src/c.py"),
        ("cd src && (cd deep; touch a) && touch ../b c", "src/deep/a b src/c"),
        ("F=a; echo > \"$F.py\"; for f in b c; do rm $f; done", "a.py -b -c"),
        ("sudo env A=1 timeout 5 bash -lc 'dd if=x of=a'", "a"),
        ("if true; then echo $(rm a); fi; eval 'rm b'", "-a -b"),
        ("sh <<EOF\ntruncate -s 0 a\nEOF\n", "a"),
        ("apply_patch <<'E'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nE\n", "-a"),
    ] {
        assert_eq!(writes(script), expected, "{script}");
    }
}

#[test]
fn what_only_looks_like_a_write_is_none() {
    for script in [
        "grep '>' a; echo \"a > b\" # > c",
        "cargo test >/dev/null 2>&1 </dev/null; echo x >&2",
        "[[ a > b ]] && (( 1 > 2 ))",
        "sed -n 1,5p a; sed s/-i/x/ a",
        "git commit -m 'rm a > b'; git rm --cached a",
        "python3 - <<EOF\nif a > b: pass\nEOF\n",
        "cd $(mktemp -d) && echo x > a",
        "echo x > $UNSET/a; rm *.absent",
        "echo 'never closed > a",
    ] {
        assert_eq!(writes(script), "", "{script}");
    }
}

#[test]
fn reach_tells_what_must_be_looked_at_afterwards() {
    for (script, reach) in [
        ("ls | grep a > b; git status", Reach::Listed),
        ("git pull && sprag next", Reach::Tools),
        ("python3 edit.py", Reach::Anything),
        ("find . -delete", Reach::Anything),
        ("echo > $F", Reach::Anything),
    ] {
        assert_eq!(attempt(script, Path::new("/absent")).reach, reach, "{script}");
    }
}

#[test]
fn plain_sed_scripts_are_worked_out() {
    let run = |script: &str| sed::apply(script, false, "- [ ] a (1)\n- [ ] b\n");
    assert_eq!(run(r"s/\[ \]/[x]/g").as_deref(), Some("- [x] a (1)\n- [x] b\n"));
    assert_eq!(run(r"/b/d; 1s|\(a\) (1)|\1&$|").as_deref(), Some("- [ ] aa (1)$\n"));
    assert_eq!(run("1a text"), None);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_quoted_argument_is_never_a_write(words in "[ -~\n]{0,60}") {
        let script = format!("echo {} > out", shell_quote(&words));
        prop_assert_eq!(writes(&script), "out");
    }

    #[test]
    fn any_sed_script_is_survived(script in r"[sdg/\\|&$(\[1é; ]{0,12}") {
        let after = sed::apply(&script, false, "é1\n");
        prop_assert!(after.is_none_or(|after| after.is_empty() || after.ends_with('\n')));
    }
}
