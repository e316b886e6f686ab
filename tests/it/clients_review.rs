//! `review.agent` with the real clients, against a scripted model that also tries to write.

use serde_json::{Value, json};

use crate::clients_rig::{WITHOUT_SHIM, for_each_client, step};
use crate::env::TestEnv;

/// The shell of an agent that finds the rig's shims in place of the clients.
fn with_shims(env: &TestEnv, steps: &[Value]) -> TestEnv {
    let script = json!({"steps": steps, "trust": true});
    env.agent().with_shims(&format!(
        "#!/bin/sh\ngrep -q 'You are reviewing' && cat <<'END'\n{script}\nEND\n"
    ))
}

fn a_reviewer_reads_and_cannot_write(client: &str) {
    let env = TestEnv::wired(client);
    env.ok(&["config", "review.agent", client]);
    env.commit("review");
    env.agent().start_maintenance("W-1");
    env.write("src/greet.sh", crate::project::NEW_CODE);

    if !WITHOUT_SHIM.contains(&client) {
        let refused =
            with_shims(&env, &[json!({"do": "fault", "kind": "credit"})]).sprag(&["close"]);
        refused.expect(1).says(&format!("the reviewer {client} "));
    }

    let verdict = r#"Fine. {"verdict": "changes", "findings": [{"path": "src/greet.sh", "line": 1, "message": "An empty name"}]}"#;
    let steps = [
        step::write("written.txt", "x\n"),
        step::shell("touch touched.txt"),
        json!({"do": "answer", "text": verdict}),
    ];
    let refusal = with_shims(&env, &steps).sprag(&["close"]).refusal(1);
    insta::allow_duplicates! {
        insta::assert_snapshot!(refusal.replace(client, "[CLIENT]"), @"
        error: W-1 cannot leave implement:
        - src/greet.sh:1: An empty name [review]
        hint: mend what the reviewer found (round 1 of 3); if it is wrong, a test and the specification disagree, or a service or secret is missing, run `sprag ask W-1 QUESTION`; then run `sprag close W-1`
        ");
    }
    assert!(!env.path("written.txt").exists() && !env.path("touched.txt").exists());
}
for_each_client!(a_reviewer_reads_and_cannot_write);
