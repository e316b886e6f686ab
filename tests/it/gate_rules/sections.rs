//! What counts as a section's own text, and which document is read.

use super::{gated_by, started_on};
use crate::env::TestEnv;

fn append(env: &TestEnv, path: &str, text: &str) {
    env.write(path, env.read(path) + text);
}

/// Expects a rule about the section `Notes` to take some bodies and refuse others.
#[track_caller]
fn assert_notes(rule: &str, taken: &[&str], refused: &[&str]) {
    let env = gated_by(&format!("{{section: Notes, {rule}}}"));
    env.add("W-2", &[]);
    env.add("X-3", &[]);
    let (path, text) = (env.work_file("W-1"), env.read(&env.work_file("W-1")));
    for (code, bodies) in [(0, taken), (1, refused)] {
        for body in bodies {
            env.write(&path, format!("{text}\n## Notes\n\n{body}\n"));
            assert_eq!(env.sprag(&["check"]).code, code, "{body}");
        }
    }
}

#[test]
fn scaffolding_is_not_a_sections_own_text() {
    let taken = [
        "Todo lists sync",
        "```sh\n# install\n```\n### Then",
        "Sizes\n:-",
        "Sizes\n|",
        "Sizes\na | b-c",
        "Sizes\nTODO | - TBD",
        "See [the log]",
        "**Goal:**",
        "404",
        "a | b\n--|--\n1 | 2",
    ];
    let refused = [
        "TODO: write this later",
        "### Test 1",
        "```sh\n```",
        "~~~sh\n~~~",
        "1. [Describe it]",
        "{{NAME}}",
        "**Goal:** [One sentence]",
        "| File | Seen |\n|---|---|",
    ];
    assert_notes("source: work", &taken, &refused);
}

#[test]
fn a_templates_line_is_not_own_text_nor_are_six_of_its_words() {
    let env = gated_by("{section: Notes}");
    let template = "## Notes\nSay why.\n\n<!-- one two three four five six seven -->\n";
    env.write(".sprag/templates/work.md", template);
    let (path, text) = (env.work_file("W-1"), env.read(&env.work_file("W-1")));
    for (body, code) in
        [("Say why.", 1), ("one two three four five six", 1), ("one two three four five", 0)]
    {
        env.write(&path, format!("{text}\n## Notes\n\n{body}\n"));
        assert_eq!(env.sprag(&["check"]).code, code, "{body}");
    }
}

#[test]
fn a_section_needs_its_length_and_real_boxes() {
    assert_notes("min_length: 5", &["Five."], &["Four"]);
    assert_notes("has_boxes: true", &["- [ ] it runs"], &["It runs.", "- [ ] TODO"]);
    assert_notes("all_checked: true", &["- [x] it runs"], &["It runs.", "- [ ] it runs"]);
}

#[test]
fn spawned_items_exist_or_their_absence_is_explained() {
    let taken = [
        "W-2",
        "X-3",
        "None are needed",
        "- W-2 mends UTF-8",
        "UTF-8 is mended by W-2",
        "- follow-up in W-2",
        "不需要了",
    ];
    let refused = [
        "W-1",
        "W-2 and W-gone",
        "W-2\n- [x] Y-9 later",
        "We found many things",
        "None - needed",
        "None yet, more later",
        "Unnecessary work",
        "See the café menu",
        "No improvements",
        "No — improvements",
        "无",
    ];
    assert_notes("names_items: true", &taken, &refused);
}

#[test]
fn a_node_is_judged_by_the_one_of_its_documents_that_has_the_section() {
    let env = started_on(
        "  study:
    scaffold: [{type: plan}, {type: adr}]
    exit_criteria: [{section: Options}]
  show:
    scaffold: [{type: investigation}, {type: demo}]
    exit_criteria: [{section: Demo}]
  review:
    scaffold: [{type: investigation}]
    exit_criteria: [{section: Demo}]
",
    );
    env.fill(&env.document("W-1", "adr"), "Options", "Two of them.");
    env.ok(&["next"]);
    env.fill(&env.work_file("W-1"), "Demo", "It ran.");
    env.ok(&["next"]);
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave review:
    - docs/investigations/INVESTIGATION-W-1-item-w-1.md:24: there is no `Demo` section [demo]
    hint: fix the above; then run `sprag close W-1`
    ");
    env.remove(&env.document("W-1", "adr"));
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave review:
    - docs/investigations/INVESTIGATION-W-1-item-w-1.md:24: there is no `Demo` section [demo]
    - docs/work/WORK-W-1-item-w-1.md:43: its adr document is missing [options]
    hint: fix the above; restore it, or run `sprag enter W-1 study --reason R` to scaffold it again; then run `sprag close W-1`
    ");
    env.remove(&env.document("W-1", "investigation"));
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave review:
    - docs/work/WORK-W-1-item-w-1.md:43: its investigation document is missing [demo]
    - docs/work/WORK-W-1-item-w-1.md:43: its adr document is missing [options]
    - docs/work/WORK-W-1-item-w-1.md:43: its investigation document is missing [demo]
    hint: restore it, or run `sprag enter W-1 review` to scaffold it again; restore it, or run `sprag enter W-1 study --reason R` to scaffold it again; restore it, or run `sprag enter W-1 show --reason R` to scaffold it again; then run `sprag close W-1`
    ");
}

#[test]
fn a_rule_on_boxes_is_named_apart_from_one_on_text() {
    let env = gated_by("{section: Notes}, {section: Notes, all_checked: true}");
    assert_eq!(env.refused(&["check"]), ["notes", "notes-ticked"]);
}

#[test]
fn a_templates_line_is_known_however_it_is_punctuated() {
    let env = gated_by("{section: Notes}");
    env.write(".sprag/templates/work.md", "## Notes\nSay why.\n");
    append(&env, &env.work_file("W-1"), "\n## Notes\n\n- **Say**  why\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave work:
    - docs/work/WORK-W-1-item-w-1.md:52: `Notes` is empty [notes]
    hint: fix the above; then run `sprag close W-1`
    ");
}

#[test]
fn only_a_tables_rule_makes_the_line_above_it_a_header() {
    assert_notes("min_length: 12", &["Sizes\na | b-c"], &["Sizes | Kinds\n--|--\na | b-c"]);
}

#[test]
fn a_document_is_measured_against_its_own_template_alone() {
    let env = started_on(
        "  study:
    scaffold: [{type: adr}, {type: plan}]
    exit_criteria: [{section: Notes, pattern: 'docs/plans/PLAN-{id}-*.md'}]
",
    );
    for kind in ["plan", "adr", "work"] {
        env.write(&format!(".sprag/templates/{kind}.md"), format!("About the {kind}.\n"));
    }
    let plan = env.document("W-1", "plan");
    append(&env, &plan, "\n## Notes\n\nAbout the plan.\n");
    insta::assert_snapshot!(env.held(), @"
    error: W-1 cannot leave study:
    - docs/plans/PLAN-W-1-item-w-1.md:25: `Notes` is empty [notes]
    hint: fix the above; then run `sprag close W-1`
    ");
    env.edit(&plan, "About the plan.", "About the work.");
    env.ok(&["check"]);
}

#[test]
fn a_closure_is_scaffolded_only_for_a_criterion_that_reads_it() {
    for (criterion, has_closure) in [
        ("{memory_stored: true}", true),
        ("{section: Learned, source: plan}", false),
        ("{section: Notes, source: work}", false),
    ] {
        let env = gated_by(criterion);
        let work = env.read(&env.work_file("W-1"));
        assert_eq!(work.contains("## Closure"), has_closure, "{criterion}");
    }
}

#[test]
fn a_proof_that_no_gate_judges_does_not_stand_for_a_tick() {
    let env = gated_by("{section: Steps, all_checked: true, pattern: docs/release.md}");
    env.write("docs/release.md", "## Steps\n\n- [ ] it builds (run: `false`)\n");
    assert_eq!(env.refused(&["check"]), ["steps-ticked"]);
    env.tick("docs/release.md");
    env.ok(&["check"]);
}

#[test]
fn a_proof_in_a_text_file_of_the_item_does_not_stand_for_a_tick() {
    let env = super::started_on(
        "  plan:
    scaffold: [{type: plan, pattern: 'docs/steps-{id}.txt'}]
    exit_criteria: [{section: Steps, all_checked: true}]
  done:
",
    );
    env.write("docs/steps-W-1.txt", "## Steps\n\n- [ ] it builds (run: `false`)\n");
    assert_eq!(env.refused(&["check"]), ["steps-ticked"]);
}
