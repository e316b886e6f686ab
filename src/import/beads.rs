//! Beads: one JSON object a line.

use std::path::Path;

use serde_json::Value;

use super::record::{Comment, Fields, Link, LinkKind, Skipped, SourceData, SourceItem, scalar};
use super::{Format, json_fault};
use crate::error::{Error, Problem, Result};
use crate::store::{text, time};
use crate::work::fields::{Priority, Status};

pub const FORMAT: Format = Format {
    name: "beads",
    title: "Beads",
    places: &[".beads/issues.jsonl", "issues.jsonl", ".beads/beads.jsonl", "beads.jsonl"],
    is_data: Path::is_file,
    read,
};

const SECTIONS: [(&str, &str); 4] = [
    ("description", "Context"),
    ("design", "Design"),
    ("acceptance_criteria", "Acceptance Criteria"),
    ("notes", "Notes"),
];
/// Records of these types are the tracker's own machinery, which `ready` must not offer.
const NOT_WORK: [&str; 7] =
    ["message", "agent", "gate", "molecule", "merge-request", "rig", "role"];

fn read(path: &Path, shown: &str) -> Result<SourceData> {
    // Bytes, so that one line that is not UTF-8 costs one record.
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    let lines = text::bytes_without_bom(&bytes).split(|&b| b == b'\n');
    let mut source = SourceData::default();
    for (line, json) in (1..).zip(lines.map(<[u8]>::trim_ascii)).filter(|(_, l)| !l.is_empty()) {
        let mut fields = match serde_json::from_slice(json) {
            Ok(fields) => Fields(fields),
            Err(cause) => {
                let message = format!("not a JSON object: {}", json_fault(&cause));
                source.problems.push(Problem::unreadable(shown, line, message));
                continue;
            }
        };
        match (reason_to_skip(&fields), fields.take_text("id")) {
            (Some(reason), id) => {
                source.skipped.push(Skipped { name: id.unwrap_or(format!("line {line}")), reason });
            }
            (None, Some(id)) => {
                source.records.push(record(id, shown, line, text::digest(json), fields))
            }
            (None, None) => {
                source.problems.push(Problem::unreadable(shown, line, "the record has no `id`"))
            }
        }
    }
    Ok(source)
}

fn reason_to_skip(fields: &Fields) -> Option<&'static str> {
    if fields.text("_type").is_some_and(|kind| kind != "issue") {
        return Some("not an issue");
    }
    (fields.text("status").as_deref() == Some("tombstone")).then_some("deleted")
}

fn record(id: String, path: &str, line: usize, digest: String, fields: Fields) -> SourceItem {
    let (has_priority, is_lowest) =
        (fields.0.contains_key("priority"), fields.text("priority").as_deref() == Some("4"));
    let mut record = SourceItem::new(id, path, line, digest, fields);
    if !has_priority {
        // Beads leaves out empty fields, and to it 0 is empty.
        record.priority = Priority::Critical;
    } else if is_lowest {
        // Both 3 and 4 become low.
        record.rest.0.insert("priority".into(), 4.into());
    }
    record.take_sections(&SECTIONS);
    record.links = links(&record);
    record.take_status("open");
    let fields = &mut record.rest;
    record.issue_type = fields.take_text("issue_type");
    record.owner = fields.take_text("assignee");
    record.created = fields.take("created_at", time::parse);
    if !record.status.is_open() {
        record.closed = fields.take("closed_at", time::parse).or_else(|| fields.time("updated_at"));
        record.resolution = fields.take_text("close_reason");
    }
    record.comments = take_comments(fields);
    let is_machinery = record.issue_type.as_deref().is_some_and(|kind| NOT_WORK.contains(&kind));
    if record.status.is_open() && (is_machinery || record.source_status == "pinned") {
        record.status = Status::Deferred;
    }
    record
}

/// `dependencies` itself is kept, for each edge's own kind, author and time.
fn links(record: &SourceItem) -> Vec<Link> {
    let link = |edge: &Value| {
        let kind = match edge["type"].as_str().unwrap_or("blocks") {
            "blocks" | "conditional-blocks" | "waits-for" => LinkKind::BlockedBy,
            "parent-child" => LinkKind::Parent,
            "discovered-from" => LinkKind::SpawnedBy,
            _ => LinkKind::Related,
        };
        // An edge of another shape names no record, and so is reported as dangling.
        let target = scalar(edge.get("depends_on_id").unwrap_or(edge));
        Link { kind, target: target.unwrap_or_else(|| edge.to_string()) }
    };
    let mut links: Vec<Link> = record.rest.list("dependencies").iter().map(link).collect();
    // Of two parents, the one that a dotted ID names comes first.
    let named = record.id.rsplit_once('.').map(|(parent, _)| parent);
    links.sort_by_key(|link| !(link.kind == LinkKind::Parent && Some(&*link.target) == named));
    links
}

fn take_comments(fields: &mut Fields) -> Vec<Comment> {
    let comment = |comment: &Value| {
        Some(Comment {
            text: comment["text"].as_str()?.to_owned(),
            author: scalar(&comment["author"]).unwrap_or_default(),
            at: comment["created_at"].as_str().and_then(time::parse),
        })
    };
    let comments: Vec<Comment> = fields.list("comments").iter().filter_map(comment).collect();
    if comments.len() == fields.list("comments").len() {
        fields.0.shift_remove("comments");
    }
    comments
}
