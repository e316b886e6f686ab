//! Each rule of the gate at its edges: what it must refuse, beside the nearest thing that it must not.

mod approvals;
mod baselines;
mod commands;
mod criteria;
mod expectations;
mod failing_run;
mod fitted;
mod frozen_tests;
mod history;
mod passing_run;
mod paths;
mod sections;

use serde_json::Value;

use crate::env::TestEnv;

/// Prints TAP, so that its tests have names. A test's exit status picks its line.
const NAMING_RUNNER: &str = r#"echo run >> "$HOME/runs"
echo 'TAP version 13'
status=0 count=0
for test in tests/*.sh; do
  sh "$test"
  case $? in
    0) echo "ok - $test::it" ;;
    70) echo "ok - $test::it # SKIP" ;;
    71) continue ;;
    72) echo "not ok - $test"; status=1 ;;
    73) exit 1 ;;
    74) echo 'Bail out! It does not compile.'; exit 1 ;;
    75) exit 127 ;;
    *) echo "not ok - $test::it"; status=1 ;;
  esac
  count=$((count + 1))
done
echo "1..$count"
exit $status
"#;
const SKIPPED: &str = "exit 70\n";
const LEFT_OUT: &str = "exit 71\n";
const FAILS_TO_LOAD: &str = "exit 72\n";
const ENDS_THE_RUN: &str = "exit 73\n";
const BREAKS_THE_BUILD: &str = "exit 74\n";
const LOSES_THE_RUNNER: &str = "exit 75\n";
const FAILS_EVERY_OTHER_RUN: &str = "rmdir \"$HOME/odd\" 2>&- || ! mkdir \"$HOME/odd\"\n";

/// A project with the naming runner and these files committed.
pub fn named(files: &[(&str, &str)]) -> TestEnv {
    let env = TestEnv::project();
    env.write("run.sh", NAMING_RUNNER);
    files.iter().for_each(|(path, text)| env.write(path, text));
    env.commit("a runner that names its tests");
    env
}

/// A project whose item W-1 has been started on a workflow of these nodes, after a backlog.
fn started_on(nodes: &str) -> TestEnv {
    let env = TestEnv::project();
    env.write(".sprag/workflow.yaml", format!("nodes:\n  backlog:\n{nodes}"));
    env.commit("workflow");
    env.add("W-1", &["--start"]);
    env
}

fn gated_by(criteria: &str) -> TestEnv {
    started_on(&format!("  work:\n    exit_criteria: [{criteria}]\n  done:\n"))
}

fn names(gate: &Value) -> Vec<&str> {
    gate["criteria"].as_array().unwrap().iter().map(|c| c["name"].as_str().unwrap()).collect()
}

fn verdict(env: &TestEnv, name: &str) -> Value {
    let answer = env.sprag(&["--json", "check", "W-1"]).json();
    let mut criteria = answer["gate"]["criteria"].as_array().unwrap().iter();
    criteria.find(|c| c["name"] == name).unwrap_or_else(|| panic!("{answer:#}")).clone()
}

fn excused(answer: &Value) -> Vec<String> {
    let all = answer["gate"]["excused"].as_array().into_iter().flatten();
    all.map(|e| format!("{} {}", e["test"], e["reason"]).replace('"', "")).collect()
}

impl TestEnv {
    /// Why the gate of W-1 is shut.
    #[track_caller]
    pub fn held(&self) -> String {
        self.sprag(&["check", "W-1"]).refusal(1)
    }

    pub fn runs_during<T>(&self, step: impl FnOnce() -> T) -> usize {
        let before = self.runs();
        step();
        self.runs() - before
    }

    fn has_revised_tests(&self) -> bool {
        self.read(&self.work_file("W-1")).contains("revised: true")
    }

    fn attested(&self) -> String {
        self.commit("work");
        self.sprag(&["--json", "verify", "--since", "HEAD~"]).stdout
    }
}
