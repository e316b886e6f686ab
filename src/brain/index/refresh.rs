//! Brings what follows from the notes up to date in the index files: entries, counts and clusters.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::entry::Facts;
use super::file::{Block, BlockKind, IndexFile, Section};
use super::table::{Table, heading_rows};
use super::{CLUSTERS, Indexes, QUESTIONS, SUB_INDEXES, TENSIONS, tensions};
use crate::brain::cluster::{Cluster, Squeeze};
use crate::brain::graph::Graph;
use crate::brain::hashes::SummaryStanding;
use crate::brain::id::{NoteId, NoteType, listed};
use crate::brain::layout::stem;

const CLUSTER_COLUMNS: [&str; 8] = [
    "Cluster",
    "Files",
    "Avg Vitality",
    "Squeeze Point?",
    "Sub-Index?",
    "Link Density",
    "Likeness",
    "Members",
];

impl Indexes {
    /// `standings` holds one summary for each node of the graph. Entries without a note stay as they are.
    pub fn refresh(&mut self, graph: &Graph, standings: &[SummaryStanding], clusters: &[Cluster]) {
        self.drop_duplicate_entries();
        let layout = self.layout.clone();
        let facts = |at: usize, in_sub_index| {
            let (node, standing) = (&graph.nodes[at], &standings[at]);
            let file = layout.inner(&node.note.path).unwrap_or(&node.note.path);
            Facts {
                graph,
                node,
                file,
                in_sub_index,
                summary: standing.from_note.then_some(&standing.summary),
            }
        };
        let mut unplaced = vec![true; graph.nodes.len()];
        let twice = self.ids_with_two_entries();
        for (number, file) in self.files_mut().enumerate() {
            for block in file.blocks_mut() {
                if let Some(at) = block.entry().and_then(|(id, _)| graph.place(id)) {
                    let mut facts = facts(at, number > 0);
                    // The standing speaks for only one of two entries.
                    facts.summary.take_if(|_| twice.contains(&graph.nodes[at].note.id));
                    facts.update(&mut block.lines);
                    unplaced[at] = false;
                }
            }
        }
        // Sub-indexes take the new notes that carry their tag, and the master takes the rest.
        for (file, is_sub) in
            self.subs.iter_mut().map(|sub| (sub, true)).chain([(&mut self.master, false)])
        {
            let (tag, compressed) = (file.cluster_tag().to_owned(), file.is_compressed());
            let belongs = |at: &usize| {
                (!is_sub || graph.nodes[*at].note.tags().contains(&tag))
                    && std::mem::take(&mut unplaced[*at])
            };
            let entry = |at: usize| {
                Block::new(
                    BlockKind::Entry(graph.nodes[at].note.id.clone()),
                    facts(at, is_sub).new_entry(compressed),
                )
            };
            file.insert_entries((0..graph.nodes.len()).filter(belongs).map(entry).collect());
        }
        self.describe_subs(clusters);
        self.count_files();
        self.tabulate_clusters(clusters);
        Table::find_or_add(self.master.section_mut(TENSIONS, &[]), &tensions::COLUMNS);
    }

    fn ids_with_two_entries(&self) -> HashSet<NoteId> {
        let mut seen = HashSet::new();
        self.files().flat_map(IndexFile::ids).filter(|id| !seen.insert(*id)).cloned().collect()
    }

    /// A split that was cut short leaves an entry in two files. If they say the same, the master's goes.
    fn drop_duplicate_entries(&mut self) {
        let moved: HashMap<_, _> =
            self.subs.iter().flat_map(IndexFile::blocks).filter_map(Block::entry).collect();
        let is_twin = |block: &Block| {
            block.entry().is_some_and(|(id, entry)| {
                moved.get(id).is_some_and(|twin| twin.own_text() == entry.own_text())
            })
        };
        self.master
            .sections
            .iter_mut()
            .for_each(|section| section.blocks.retain(|block| !is_twin(block)));
    }

    fn count_files(&mut self) {
        let counts: Vec<(usize, &str)> =
            self.files().map(|file| (file.ids().count(), stem(&file.path))).collect();
        let mut total = counts.iter().map(|(count, _)| count).sum::<usize>().to_string();
        if counts.len() > 1 {
            let parts: Vec<String> =
                counts.iter().map(|(count, name)| format!("{count} in {name}")).collect();
            total = format!("{total} ({})", parts.join(" + "));
        }
        self.master.set_header("total-files", &total);
    }

    /// Rewrites the rows. Cells in columns that people added stay, and so do their rows and broken ones.
    fn tabulate_clusters(&mut self, clusters: &[Cluster]) {
        let split: HashMap<&str, &str> =
            self.subs.iter().map(|sub| (sub.cluster_tag(), stem(&sub.path))).collect();
        let section = self.master.section_mut(CLUSTERS, &[TENSIONS]);
        let mut table = Table::find_or_add(section, &CLUSTER_COLUMNS);
        let own_name = |column: &str| {
            column
                .split_once(' ')
                .filter(|_| column.starts_with("Squeeze"))
                .map_or(column, |(first, _)| first)
                .to_owned()
        };
        let names = CLUSTER_COLUMNS.map(own_name);
        let broken: Vec<Block> = table
            .rows
            .iter()
            .filter(|row| !table.fits(row))
            .map(|row| section.blocks[row.at].clone())
            .collect();
        let old_places: HashSet<usize> =
            table.rows.iter().map(|row| row.at).chain([table.start, table.start + 1]).collect();
        let width = table.columns.len();
        table.rows.retain(|row| row.cells.len() == width);
        let missing =
            CLUSTER_COLUMNS.iter().zip(&names).filter(|(_, name)| table.column(name).is_none());
        table.columns.extend(missing.map(|(column, _)| (*column).to_owned()).collect::<Vec<_>>());
        table.rows.iter_mut().for_each(|row| row.cells.resize(table.columns.len(), String::new()));

        let tag = table.reader("Cluster");
        let mut old: BTreeMap<String, _> = table
            .rows
            .iter()
            .map(|row| (tag(row).trim_matches(['`', '*']).to_owned(), row))
            .collect();
        let mut rows = Vec::from(heading_rows(&table.columns));
        for cluster in clusters {
            let candidate = if cluster.squeeze == Squeeze::No { "no" } else { "candidate" };
            let values = [
                cluster.tag.clone(),
                cluster.members.len().to_string(),
                format!("{:.1}", cluster.mean_vitality),
                cluster.squeeze.name().to_owned(),
                split.get(cluster.tag.as_str()).map_or(candidate, |name| name).to_owned(),
                format!("{:.2}", cluster.link_density),
                format!("{:.2}", cluster.likeness),
                listed(&cluster.members),
            ];
            let values: Vec<_> = names
                .iter()
                .zip(&values)
                .map(|(name, value)| (name.as_str(), value.as_str()))
                .collect();
            rows.push(table.row(old.remove(&cluster.tag), &values));
        }
        let own_columns: Vec<_> = names.iter().map(|name| table.column(name)).collect();
        old.retain(|_, row| {
            row.cells
                .iter()
                .enumerate()
                .any(|(at, cell)| !cell.is_empty() && !own_columns.contains(&Some(at)))
        });
        rows.extend(old.into_values().map(|row| table.row(Some(row), &[])).chain(broken));
        let mut places = 0..;
        section.blocks.retain(|_| places.next().is_some_and(|at| !old_places.contains(&at)));
        section.blocks.splice(table.start..table.start, rows);
    }
}

impl IndexFile {
    pub fn ids(&self) -> impl Iterator<Item = &NoteId> {
        self.blocks().filter_map(|block| Some(block.entry()?.0))
    }

    /// The section that holds, or is to hold, the entries of one type.
    pub(super) fn section_for(&mut self, kind: NoteType) -> &mut Section {
        let title = |kind| format!("{kind} Files");
        let holds = |section: &Section| {
            section.blocks.iter().filter_map(Block::entry).any(|(id, _)| id.kind == kind)
        };
        if let Some(at) =
            self.section(&title(kind)).or_else(|| self.sections.iter().position(holds))
        {
            return &mut self.sections[at];
        }
        let later: Vec<String> =
            NoteType::ALL.into_iter().filter(|other| *other > kind).map(title).collect();
        let followers: Vec<&str> =
            later.iter().map(String::as_str).chain([QUESTIONS, CLUSTERS, TENSIONS]).collect();
        self.section_mut(&title(kind), &followers)
    }

    pub(super) fn sub_index_section(&mut self) -> &mut Section {
        let kinds = NoteType::ALL.map(|kind| format!("{kind} Files"));
        let followers: Vec<&str> =
            kinds.iter().map(String::as_str).chain([QUESTIONS, CLUSTERS, TENSIONS]).collect();
        self.section_mut(SUB_INDEXES, &followers)
    }

    /// Puts each entry before the first one with a higher ID, so that the order of arrival does not show.
    pub(super) fn insert_entries(&mut self, mut entries: Vec<Block>) {
        let id_of = |block: &Block| block.entry().map(|(id, _)| id.clone());
        entries.sort_by_key(id_of);
        let gap = (!self.is_compressed()).then(|| Block::line(""));
        let mut entries = entries.into_iter().peekable();
        while let Some(kind) = entries.peek().and_then(id_of).map(|id| id.kind) {
            let section = self.section_for(kind);
            section.drop_placeholder();
            let closing = section.blocks.split_off(section.end());
            for block in std::mem::take(&mut section.blocks) {
                let limit = id_of(&block).filter(|id| id.kind == kind);
                while let Some(entry) = entries.next_if(|entry| id_of(entry) < limit) {
                    section.blocks.extend([entry].into_iter().chain(gap.clone()));
                }
                section.blocks.push(block);
            }
            while let Some(entry) =
                entries.next_if(|entry| id_of(entry).is_some_and(|id| id.kind == kind))
            {
                section.blocks.extend(gap.clone().into_iter().chain([entry]));
            }
            section.blocks.extend(closing);
        }
    }
}
