//! Feeds sprag's own parsers and editors. The first byte picks one; the rest is its text.
#![no_main]

#[path = "../../src/brain/mod.rs"]
mod brain;
#[path = "../../src/cycle/mod.rs"]
mod cycle;
#[path = "../../src/error/mod.rs"]
mod error;
#[path = "../../src/monitor/mod.rs"]
mod monitor;
#[path = "../../src/store/mod.rs"]
mod store;
#[path = "../../src/work/mod.rs"]
mod work;

use store::document::Document;
use work::item::Item;
use work::merge::{Merged, Merger, Sides};

const TARGETS: [fn(&str); 6] = [work_file, edit, merge, settings, notes, test_output];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choice, rest)) = data.split_first() {
        TARGETS[usize::from(choice.wrapping_sub(b'0')) % TARGETS.len()](&String::from_utf8_lossy(
            rest,
        ));
    }
});

fn work_file(text: &str) {
    work::summary::Links::salvage("WORK-W-1.md", text);
    let Ok(mut item) = Item::parse("WORK-W-1.md", text.to_owned()) else { return };
    work::summary::Summary::of(&item);
    let outline = item.doc.outline();
    outline.checkboxes(outline.whole());
    outline.visible(outline.whole());
    let fields = item.doc.fields().to_json();
    item.doc.append_to_section("Learned", "Words.");
    let again = Document::parse("", item.doc.text().to_owned())
        .expect("an addition to the body keeps a file readable");
    assert_eq!(again.fields().to_json(), fields);
}

/// An edit is refused, or the file reads back with the new value and the same body.
fn edit(text: &str) {
    let (value, text) = text.split_once('\0').unwrap_or(("x", text));
    let Ok(document) = Document::parse("", text.to_owned()) else { return };
    let keys = document.fields().entries().iter().map(|(key, _)| key.key()).take(3);
    for key in keys.chain(["new"]) {
        for value in [serde_json::json!(value), serde_json::json!([value, {"k": value}])] {
            let mut edited = document.clone();
            if edited.set(key, value.clone()).is_ok() {
                let again = Document::parse("", edited.text().to_owned())
                    .expect("an edit keeps a file readable");
                assert_eq!(again.fields().get(key).map(|node| node.to_json()), Some(value));
                assert_eq!(again.body(), document.body());
            }
        }
    }
}

/// Git's merge always fails here, so that sprag's own rules decide.
fn merge(text: &str) {
    let [base, ours, theirs] = text.splitn(3, '\0').collect::<Vec<_>>()[..] else { return };
    let by_lines = |_: Sides<&str>| Ok(Merged::default());
    for is_index in [false, true] {
        let merger = Merger { by_lines: &by_lines, marker_size: 7, is_index };
        merger.merge(Sides { base, ours, theirs }).expect("only git can fail");
    }
}

fn settings(text: &str) {
    let _ = store::config::Config::parse(text);
    let _ = cycle::workflow::Workflow::parse("workflow.yaml", text);
    store::time::parse(text);
    store::time::parse_duration(text);
}

fn notes(text: &str) {
    let index = brain::index::file::IndexFile::parse("INDEX-MASTER.md", text);
    brain::index::questions::read(&index);
    brain::index::tensions::blocking(&index);
    index.render();
    for id in brain::id::NoteId::mentioned_in("LEARN-001") {
        brain::note::Note::parse(id, "LEARN-001_a.md", text);
    }
}

fn test_output(text: &str) {
    let watch = cycle::testing::runners::Watch::prepare("./test", "/nowhere".as_ref(), &[], None);
    watch.finish(text.to_owned(), Some(1));
    for path in ["a.rs", "a.py", "a.ts", "a.go", "a.java", "a.sh"] {
        cycle::testing::source::definitions(path, text);
    }
}
