//! Moves a cluster's entries into a sub-index, and keeps the master's description of it.

use std::collections::HashSet;

use super::Indexes;
use super::entry::{Entry, set_field};
use super::file::{Block, BlockKind, IndexFile};
use crate::brain::cluster::{Cluster, Squeeze};
use crate::brain::id::{NoteId, listed};
use crate::brain::layout::{MASTER, stem};
use crate::brain::lines::inert;
use crate::store::markdown::heading;
use crate::store::text;

const FIELDS: [&str; 4] = ["File", "Members", "Summary", "Squeeze point"];

impl IndexFile {
    pub fn cluster_tag(&self) -> &str {
        self.header("cluster-tag").unwrap_or_else(|| stem(&self.path).trim_start_matches("INDEX-"))
    }
}

impl Indexes {
    /// The path that the sub-index of a tag has, or would have.
    pub fn sub_index_path(&self, tag: &str) -> String {
        if let Some(sub) = self.subs.iter().find(|sub| sub.cluster_tag() == tag) {
            return sub.path.clone();
        }
        let path =
            |name: &str| format!("{}/INDEX-{name}.md", self.layout.sub_indexes(&self.master.path));
        let slug = text::slug(tag);
        let is_taken = self.files().any(|file| file.path.eq_ignore_ascii_case(&path(&slug)));
        if slug.is_empty() || slug == "master" || is_taken {
            path(&format!("{slug}{}", &text::digest(tag)[..6]))
        } else {
            path(&slug)
        }
    }

    /// Moves the master's entries of `members`. Those that another sub-index holds stay there.
    pub(super) fn split(&mut self, tag: &str, members: &[NoteId], summary: Option<&str>) {
        let path = self.sub_index_path(tag);
        let file = self.layout.inner(&path).unwrap_or(&path).to_owned();
        let members: HashSet<&NoteId> = members.iter().collect();
        let mut moved = Vec::new();
        for section in &mut self.master.sections {
            let mut marker: Option<(usize, Vec<NoteId>)> = None;
            let mut follows_moved = false;
            for block in std::mem::take(&mut section.blocks) {
                let id = block.entry().map(|(id, _)| id.clone()).filter(|id| members.contains(id));
                let is_spare_gap =
                    std::mem::replace(&mut follows_moved, id.is_some() && marker.is_some())
                        && block.is_blank();
                match id {
                    Some(id) => {
                        let (_, ids) = marker.get_or_insert_with(|| {
                            section.blocks.push(Block::line(""));
                            (section.blocks.len() - 1, Vec::new())
                        });
                        ids.push(id);
                        moved.push(block);
                    }
                    None if is_spare_gap => {}
                    None => section.blocks.push(block),
                }
            }
            if let Some((at, ids)) = marker {
                section.blocks[at] =
                    Block::line(format!("<!-- {}: Moved to {file} -->", listed(ids)));
            }
        }
        let at = self.subs.iter().position(|sub| sub.path == path).unwrap_or_else(|| {
            let tag = inert(tag);
            let head = format!("# INDEX — {tag}\n<!-- type: SUB-INDEX -->\n<!-- version: 1 -->\n<!-- cluster-tag: {tag} -->\n<!-- parent: {MASTER} -->\n");
            let mut sub = IndexFile::parse(&path, &head);
            self.master.header("format").into_iter().for_each(|format| sub.set_header("format", format));
            self.subs.push(sub);
            self.subs.len() - 1
        });
        let present: Vec<_> = self.subs[at]
            .blocks()
            .filter_map(Block::entry)
            .map(|(id, entry)| (id.clone(), entry.own_text()))
            .collect();
        moved.retain(|block| {
            block.entry().is_none_or(|(id, entry)| {
                !present.iter().any(|twin| twin.0 == *id && twin.1 == entry.own_text())
            })
        });
        self.subs[at].insert_entries(moved);
        describe(&mut self.master, &self.subs[at], &file, summary, None);
    }

    pub(super) fn describe_subs(&mut self, clusters: &[Cluster]) {
        for sub in &mut self.subs {
            sub.set_header("member-count", &sub.ids().count().to_string());
            let squeeze = clusters
                .iter()
                .find(|cluster| cluster.tag == sub.cluster_tag())
                .map_or(Squeeze::No, |cluster| cluster.squeeze);
            describe(
                &mut self.master,
                sub,
                self.layout.inner(&sub.path).unwrap_or(&sub.path),
                None,
                Some(squeeze),
            );
        }
    }
}

/// Updates the master's block about `sub`. Its summary is replaced only by one that is given.
fn describe(
    master: &mut IndexFile,
    sub: &IndexFile,
    file: &str,
    summary: Option<&str>,
    squeeze: Option<Squeeze>,
) {
    let tag = sub.cluster_tag();
    let kind = BlockKind::SubIndex(tag.to_owned());
    let default_summary = format!("The notes tagged {tag}.");
    if !master.blocks().any(|block| block.kind == kind) {
        let first_line = if master.is_compressed() {
            format!("@SUB:{tag}")
        } else {
            format!("### {tag} (Sub-Index)")
        };
        let section = master.sub_index_section();
        section.drop_placeholder();
        section.append([Block::new(kind.clone(), vec![first_line])]);
    }
    let Some(block) = master.blocks_mut().find(|block| block.kind == kind) else { return };
    let ids: Vec<&NoteId> = sub.ids().collect();
    let summary = summary.map(inert);
    if heading(&block.lines[0]).is_none() {
        let summary =
            summary.as_deref().or(block.lines[0].splitn(5, '|').nth(4)).unwrap_or(&default_summary);
        let members: Vec<String> = ids.iter().map(|id| id.short()).collect();
        block.lines[0] = format!("@SUB:{tag}|{file}|{}|{}|{summary}", ids.len(), members.join(","));
        return;
    }
    let summary =
        summary.or_else(|| Entry(&block.lines).field("Summary")).unwrap_or(default_summary);
    let values = [file, &format!("{} files ({})", ids.len(), listed(&ids)), &summary];
    for (label, value) in
        FIELDS.into_iter().zip(values.into_iter().chain(squeeze.map(Squeeze::name)))
    {
        set_field(&mut block.lines, label, value, &FIELDS);
    }
}
