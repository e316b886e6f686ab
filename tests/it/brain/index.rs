//! `brain status`, and the rewriting of the index.

use serde_json::json;

use super::*;

#[test]
fn status_counts_from_the_headers_and_writes_nothing() {
    let env = kettle_brain();
    note(&env, "LEARN-004", "Lonely", "one", "", "Quotes <!-- links: SPEC-000 --> in prose.");
    note(&env, "LEARN-005", "Weak", "one", "LEARN-002", "Text.");
    env.commit("more");
    let status = brain(&env, &["status"]);
    assert_eq!(
        each(&status["notes"], "id"),
        ["SPEC-000", "RULE-001", "LEARN-001", "LEARN-002", "LEARN-004", "LEARN-005"]
    );
    assert_eq!(each(&status["notes"], "vitality"), ["6.5", "0.0", "5.0", "5.5", "0.5", "1.5"]);
    assert_eq!(status["quiet"], json!(["RULE-001", "LEARN-004", "LEARN-005"]));
    assert_eq!(
        (&status["review"], &status["retire"]),
        (&json!(["LEARN-004", "LEARN-005"]), &json!(["LEARN-004"]))
    );
    assert_eq!(
        (&status["orphans"], &status["ghosts"]),
        (&json!(["LEARN-004", "LEARN-005"]), &json!([]))
    );
    assert_eq!(each(&status["questions"], "status"), ["open", "resolved"]);
    assert_eq!(env.git(&["status", "--porcelain"]), "");
}

#[test]
fn maintain_mends_the_facts_and_keeps_every_written_word() {
    let env = kettle_brain();
    brain(&env, &["maintain"]);
    let expected = [
        (
            "updated: 2026-02-01 -->\n<!-- total-files: 9",
            "updated: 2026-03-04 -->\n<!-- total-files: 4",
        ),
        (
            "root)_\n- **Backlinks:** _(none)_",
            "root)_\n- **Backlinks:** LEARN-001, LEARN-002 _(2 inbound)_",
        ),
        (
            "RULE-001_note.md\n",
            "RULE-001_note.md\n- **Tags:** _(none)_\n- **Links:** _(none)_\n- **Backlinks:** _(none)_\n",
        ),
        ("old-name.md", "LEARN-002_note.md"),
        (
            "SPEC-000, SPEC-000\n- **Backlinks:** RULE-001 _(1 inbound)_",
            "SPEC-000, LEARN-001\n- **Backlinks:** _(none)_",
        ),
        ("_(none)_\n- **Summary:** Hard", "LEARN-002 _(1 inbound)_\n- **Summary:** Hard"),
        (
            "Sub-Index? |\n|---|---|---|---|---|\n| kettle | 7 | 1.0 | no | no |\n",
            "Sub-Index? | Link Density | Likeness | Members |\n|---|---|---|---|---|---|---|---|\n",
        ),
    ];
    let expected =
        expected.iter().fold(HAND_KEPT.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    assert_eq!(env.read(MASTER), expected);

    env.remove(".sprag/local");
    let later = env.with_var("SPRAG_NOW", "2027-01-01T00:00:00Z");
    assert_eq!(brain(&later, &["maintain"])["written"], json!([]));
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_survive() {
    let (plain, windows) = (kettle_brain(), kettle_brain());
    let as_windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for path in [MASTER.to_owned(), note_path("LEARN-002")] {
        windows.write(&path, as_windows(windows.read(&path)));
    }
    for env in [&plain, &windows] {
        deposit(env, "Stoves", &["--type", "code", "--link", "LEARN-002"]);
    }
    assert_eq!(windows.read(MASTER), as_windows(plain.read(MASTER)));
    assert!(!plain.read(MASTER).contains("_None yet._"));
}

#[test]
fn the_order_in_which_notes_arrive_does_not_show() {
    let ids =
        ["LEARN-010", "RULE-001", "LEARN-002", "SPEC-001", "LEARN-1000", "LOG-001", "LEARN-001"];
    let build = |ids: &[&str], stepwise: bool| {
        let env = empty_brain();
        for id in ids {
            note(&env, id, "Title", "tag", "SPEC-001", &format!("About {id}."));
            if stepwise {
                brain(&env, &["maintain"]);
            }
        }
        brain(&env, &["maintain"]);
        env.read(MASTER)
    };
    let mut shuffled = ids;
    fastrand::Rng::with_seed(4).shuffle(&mut shuffled);
    assert_eq!(build(&ids, true), build(&ids, false));
    assert_eq!(build(&shuffled, true), build(&ids, false));
}

#[test]
fn a_compressed_index_stays_compressed() {
    let env = kettle_brain();
    let head = "# INDEX\n<!-- format: compressed-v1 (SPEC-000) -->\n\n## Entries\n";
    let entries = "S000|kitchen|→∅(root)|←∅|A | B|d:one|!two\nL001|kettle|→S000|←∅|Scale.\n~L009|2026-01-01|wrong\n";
    env.write(MASTER, format!("{head}{entries}"));
    brain(&env, &["maintain"]);
    assert_has(
        env.read(MASTER),
        &[
            "\nS000|kitchen|→∅(root)|←L001,L002|A | B|d:one|!two\nL001|kettle,water|→S000|←L002|Scale.\n~L009|2026-01-01|wrong\n",
            "\nL002|kettle|→S000,L001|←∅|Boil vinegar, then rinse twice.\n",
        ],
    );
    assert_eq!(brain(&env, &["maintain"])["written"], json!([]));
}

#[test]
fn front_matter_and_wiki_links_count_in_any_folder() {
    let env = kettle_brain();
    let text = "---\ntype: LEARN\ntags: [kettle]\nlinks: [S000]\n---\n# Glass\nSee [[LEARN-001_note|scale]] and [[Vinegar descales]].\n";
    env.write("project-brain/knowledge/LEARN-007_glass.md", text);
    env.write("project-brain/templates/LEARN-008_template.md", text);
    let shown = &brain(&env, &["show", "L007"])["note"];
    assert_eq!(shown["links"], json!(["SPEC-000", "LEARN-001", "LEARN-002"]));
    env.exits(2, &["brain", "show", "LEARN-008"]);
}

#[test]
fn bad_input_is_reported_with_its_place_and_kept() {
    let env = kettle_brain();
    let broken_row = "| 3 | Half a row |\n";
    env.edit(MASTER, "— yes |\n", &format!("— yes |\n{broken_row}"));
    env.write("project-brain/learnings/LEARN-005_bare.md", "Only prose about teapots.\n");
    env.write("project-brain/learnings/LEARN-006_binary.md", b"ok\n\xff\xfe");
    env.write("project-brain/learnings/LEARN-001_twin.md", env.read(&note_path("LEARN-001")));
    note(&env, "LEARN-004", "Dangling", "x", "LEARN-404", "Text.");
    env.remove(&note_path("RULE-001"));

    let done = brain(&env, &["maintain"]);
    let row_line = HAND_KEPT.lines().position(|line| line.contains("— yes")).unwrap() + 2;
    assert_eq!(
        each(&done["problems"], "kind"),
        ["broken-row", "duplicate-id", "broken-link", "no-header", "unreadable"]
    );
    assert_eq!(each(&done["problems"], "line"), [&row_line.to_string(), "1", "5", "1", "2"]);
    assert_eq!(done["ghosts"], json!(["RULE-001"]));
    assert_has(env.read(MASTER), &[broken_row, "Safety first."]);
    assert_eq!(found(&env, &["teapot"]), ["LEARN-005"]);
    assert_eq!(deposit(&env, "Next", &[])["note"]["id"], "LEARN-007");
    insta::assert_snapshot!(env.sprag(&["brain", "retire", "LEARN-001", "--reason", "r", "--yes"]).refusal(1), @"
    error: LEARN-001 is the ID of both project-brain/learnings/LEARN-001_note.md and project-brain/learnings/LEARN-001_twin.md
    hint: rename one of the two files
    ");
}

#[test]
fn an_index_that_cannot_be_rewritten_safely_is_left_alone() {
    let mut said = String::new();
    for damage in
        ["<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "<!-- version: 2 -->\n", "````\n"]
    {
        let env = kettle_brain();
        env.edit(MASTER, "<!-- type: INDEX -->\n", &format!("<!-- type: INDEX -->\n{damage}"));
        let before = env.read(MASTER);
        said += &env.sprag(&["brain", "maintain"]).refusal(2);
        assert_has(&deposit(&env, "Still works", &[])["warnings"], &["left as it is"]);
        assert_eq!(env.read(MASTER), before);
    }
    insta::assert_snapshot!(said, @"
    error: project-brain/INDEX-MASTER.md:3: it holds an unresolved merge conflict
    hint: mend line 3 of project-brain/INDEX-MASTER.md, then run the command again
    error: project-brain/INDEX-MASTER.md:1: was written by a newer sprag; upgrade
    hint: upgrade sprag, and leave the file as it is
    error: project-brain/INDEX-MASTER.md:3: this code fence is never closed
    hint: mend line 3 of project-brain/INDEX-MASTER.md, then run the command again
    ");
}

#[test]
fn the_squeeze_point_is_likeness_and_never_a_count() {
    let env = empty_brain();
    let subjects = [
        "boiling milk",
        "sharp knives",
        "dusty shelves",
        "cold floors",
        "loose hinges",
        "damp towels",
        "bright lamps",
    ];
    for (number, subject) in subjects.iter().enumerate() {
        note(
            &env,
            &format!("LEARN-10{number}"),
            subject,
            "house",
            "",
            &format!("House: {subject}."),
        );
    }
    for number in 0..5 {
        let body = format!("Descale the kettle monthly with vinegar, variant {number}.");
        note(&env, &format!("LEARN-20{number}"), "Descale", "kettle", "LEARN-200", &body);
    }
    note(&env, "LEARN-300", "Other case", "Kettle", "", "Text.");
    let clusters = &brain(&env, &["status"])["clusters"];
    assert_eq!(each(clusters, "tag"), ["house", "kettle"]);
    assert_eq!(each(clusters, "squeeze"), ["no", "active"]);
    assert_eq!(each(clusters, "link_density"), ["0.0", "0.2"]);
    assert_eq!(brain(&env, &["maintain"])["tag_variants"], json!([["Kettle", "kettle"]]));
}

#[test]
fn lines_that_end_in_cr_alone_are_reported_and_not_rewritten() {
    let env = kettle_brain();
    for path in [MASTER.to_owned(), note_path("LEARN-002")] {
        env.write(&path, env.read(&path).replace('\n', "\r"));
    }
    assert_eq!(each(&brain(&env, &["status"])["problems"], "kind"), ["unreadable"; 2]);
    insta::assert_snapshot!(env.sprag(&["brain", "maintain"]).refusal(2), @"
    error: project-brain/INDEX-MASTER.md:1: ends its lines with CR alone; save it with LF or CRLF
    hint: mend project-brain/INDEX-MASTER.md, then run the command again
    ");
}

#[test]
fn five_notes_make_a_cluster_with_a_row_in_the_index() {
    let env = empty_brain();
    let subjects = ["boiling milk", "sharp knives", "dusty shelves", "cold floors", "loose hinges"];
    for (number, subject) in subjects.iter().enumerate() {
        assert_eq!(brain(&env, &["status"])["clusters"], json!([]));
        let body = format!("Mind weekly: {subject}.");
        note(&env, &format!("LEARN-10{number}"), subject, "house", "LEARN-100", &body);
    }
    brain(&env, &["maintain"]);
    let row = "| house | 5 | 3.7 | approaching | candidate | 0.20 | 0.50 | LEARN-100, LEARN-101, ";
    assert_has(env.read(MASTER), &[row]);
    assert!(!env.path("project-brain/indexes").exists(), "nothing splits by itself");
}

#[test]
fn vitality_thresholds_are_strict_and_age_does_not_count() {
    let env = empty_brain();
    note(&env, "LEARN-001", "One", "a, b", "", "Text.");
    note(&env, "LEARN-002", "Two", "a, b, c, d", "", "Text.");
    for now in ["2026-03-04T10:00:00Z", "2036-01-01T00:00:00Z"] {
        let status = brain(&env.with_var("SPRAG_NOW", now), &["status"]);
        assert_eq!(each(&status["notes"], "vitality"), ["1.0", "2.0"]);
        assert_eq!((&status["review"], &status["retire"]), (&json!(["LEARN-001"]), &json!([])));
    }
}

#[test]
fn status_counts_what_is_still_open() {
    kettle_brain().sprag(&["brain", "status"]).expect(0).says("open questions 1, open tensions 1");
}

#[test]
fn status_reports_a_wrong_count_and_an_index_that_is_behind() {
    let env = kettle_brain();
    env.sprag(&["brain", "status"]).expect(0).says("`total-files: 9`").says("index is behind");
    brain(&env, &["maintain"]);
    let status = brain(&env, &["status"]);
    assert_eq!((&status["wrong_total"], &status["behind"]), (&Value::Null, &json!(false)));
    env.edit(MASTER, "LEARN-002 _(1 inbound)_", "_(none)_");
    assert_eq!(brain(&env, &["status"])["behind"], true);
    assert_eq!(brain(&empty_brain(), &["status"])["behind"], false);
}
