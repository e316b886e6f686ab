//! Stale summaries, synthesis, retirement and sub-indexes.

use serde_json::json;

use super::*;

const HASHES: &str = "project-brain/.content-hashes.json";

#[test]
fn a_written_summary_is_stale_until_someone_looks_and_a_taken_one_follows_its_note() {
    let env = kettle_brain();
    note(&env, "LEARN-004", "Lids", "", "", "Lids rattle, as LEARN-001 says.");
    env.write(HASHES, "{\r\n}");
    assert_eq!(
        brain(&env, &["maintain"])["unlinked"],
        json!([{"id": "LEARN-004", "mentions": ["LEARN-001"]}])
    );
    assert!(env.read(HASHES).ends_with("}\r\n}"), "the file keeps its line ends");

    for (id, old) in [("LEARN-001", "a month"), ("LEARN-002", "twice"), ("LEARN-004", "rattle")] {
        env.edit(&note_path(id), old, "whistle");
    }
    let done = brain(&env, &["maintain"]);
    assert_eq!(
        (&done["stale"], &done["refreshed"]),
        (&json!(["LEARN-001", "LEARN-002"]), &json!(["LEARN-004"]))
    );
    assert_has(env.read(MASTER), &["Lids whistle", "Hard water leaves scale."]);
    env.edit(MASTER, "leaves scale", "whistles");
    assert_eq!(brain(&env, &["maintain"])["stale"], json!(["LEARN-002"]));
    brain(&env, &["maintain", "--reviewed", "LEARN-002"]);
    assert_eq!(brain(&env, &["status"])["stale"], json!([]));
}

#[test]
fn a_content_hash_is_the_sha_256_of_the_file() {
    let env = empty_brain();
    env.write(&note_path("LEARN-001"), "abc");
    brain(&env, &["maintain"]);
    let hashes: Value = serde_json::from_str(&env.read(HASHES)).unwrap();
    let hash = &hashes["learnings/LEARN-001_note.md"]["hash"];
    assert_eq!(hash, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

#[test]
fn only_a_person_who_confirms_retires_a_note() {
    let env = kettle_brain();
    let retire = ["brain", "retire", "LEARN-001", "--reason", "r"];
    env.sprag(&retire).expect(1).says("--yes");
    env.agent().sprag(&[&retire[..], &["--yes"]].concat()).expect(1).says("only a person");
    assert_eq!(env.git(&["status", "--porcelain"]), "");
}

#[test]
fn retiring_archives_redirects_marks_and_logs() {
    let env = kettle_brain();
    let text = env.read(&note_path("LEARN-001"));
    deposit(&env, "Scale", &["--link", "LEARN-001"]);
    let done =
        brain(&env, &["retire", "LEARN-001", "--reason", "merged", "--into", "LEARN-004", "--yes"]);
    assert_eq!(
        (&done["commit_message"], &done["relinked"]),
        (&json!("Retire LEARN-001: merged"), &json!(["LEARN-002", "LEARN-004"]))
    );
    assert_eq!(env.read("project-brain/archive/LEARN-001_note.md"), text);
    assert_has(env.read(&note_path("LEARN-002")), &["<!-- links: SPEC-000, LEARN-004 -->"]);
    assert_has(
        env.read(MASTER),
        &["\n<!-- retired: LEARN-001, 2026-03-04, merged -->\n", "total-files: 5"],
    );
    let log = env.read("project-brain/logs/LOG-002_project-timeline.md");
    assert_has(
        log,
        &["### 2026-03-04 — RETIRE — LEARN-001", "Hard water leaves scale.", "Untested on glass."],
    );
    let status = brain(&env, &["status"]);
    assert!(
        ["ghosts", "orphans", "stale", "problems"].iter().all(|key| status[key] == json!([])),
        "{status:#}"
    );
    assert!(found(&env, &["limescale"]).is_empty());

    env.remove(&note_path("RULE-001"));
    brain(&env, &["retire", "RULE-001", "--reason", "gone", "--yes"]);
    brain(&env, &["retire", "LEARN-004", "--reason", "wrong", "--yes"]);
    assert_eq!(brain(&env, &["status"])["ghosts"], json!([]));
    assert_eq!(
        deposit(&env, "Next", &[])["note"]["id"],
        "LEARN-005",
        "a retired ID is never given out again"
    );
}

#[test]
fn a_split_moves_entries_whole_and_later_notes_follow() {
    let env = kettle_brain();
    let done = brain(&env, &["split", "kettle", "--summary", "All about kettles"]);
    assert_has(&done["warnings"], &["not near its squeeze point"]);
    deposit(&env, "Lids", &["--tag", "kettle"]);
    let (master, sub) = (env.read(MASTER), env.read("project-brain/indexes/INDEX-kettle.md"));
    let listing = "### kettle (Sub-Index)\n- **File:** indexes/INDEX-kettle.md\n- **Members:** 3 files (LEARN-001, LEARN-002, LEARN-004)\n\
        - **Summary:** All about kettles\n- **Squeeze point:** no\n";
    assert_has(
        &master,
        &[
            listing,
            "total-files: 5 (2 in INDEX-MASTER + 3 in INDEX-kettle)",
            "Moved to indexes/INDEX-kettle.md",
        ],
    );
    assert_has(
        &sub,
        &[
            "type: SUB-INDEX",
            "member-count: 3",
            "inbound)_\n- **Vitality:** 5.0\n- **Summary:** Hard water",
            "  does it.",
        ],
    );
    assert!(!master.contains("### LEARN-001"));
    assert_eq!(brain(&env, &["maintain"])["written"], json!([]));
    env.sprag(&["brain", "split", "ketle"]).expect(2).says("did you mean `kettle`");

    // A split that was cut short before it wrote the master.
    env.write(MASTER, HAND_KEPT);
    brain(&env, &["maintain"]);
    assert_eq!(brain(&env, &["status"])["problems"], json!([]));
}

#[test]
fn a_synthesis_is_drafted_within_one_type_and_removes_nothing() {
    let env = TestEnv::project();
    for id in ["LEARN-001", "LEARN-002", "RULE-001"] {
        note(&env, id, "Kettle", "kettle", "", &format!("What {id} knows."));
    }
    env.sprag(&["brain", "synthesize", "LEARN-001", "RULE-001"])
        .expect(1)
        .says("never merged across types");
    env.start_maintenance("W-1");
    let done = brain(&env, &["synthesize", "kettle"]);
    assert_eq!(
        (&done["candidates"], &done["left_out"]),
        (&json!(["LEARN-001", "LEARN-002"]), &json!(["RULE-001"]))
    );
    assert_eq!(done["commit_message"], "Synthesis consolidation: kettle — 2 files → 1, 2 retired");
    assert_has(&done["warnings"], &["W-1 is claimed"]);

    let draft = done["draft"].as_str().unwrap();
    assert_has(
        env.read(draft),
        &["What LEARN-002 knows.", "- [ ] LEARN-001: `sprag brain retire LEARN-001"],
    );
    env.exits(1, &["brain", "deposit", "Kettles", "--draft", draft, "--unanswered", "Why?"]);
    env.fill(draft, "Synthesis", "Both say to descale.");
    brain(&env, &["synthesize", "kettle"]);
    let path = deposit(&env, "Kettles", &["--draft", draft])["note"]["path"].take();
    assert_has(env.read(path.as_str().unwrap()), &["-->\n\nBoth say to descale.\n\n## Open"]);
    assert_eq!(each(&brain(&env, &["status"])["notes"], "id").len(), 4);
}
