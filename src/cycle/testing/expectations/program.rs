//! A changed program, read before and after.

use std::collections::HashSet;

use super::files::Part;
use super::findings::{Finding, LINES_A_SIDE, shortened};
use super::tables;
use crate::cycle::testing::delta::Texts;
use crate::cycle::testing::source::{Node, Outline, Source, SupportKind};

pub struct Program<'a> {
    pub path: &'a str,
    pub part: Part,
    pub before: Version,
    pub after: Version,
}

pub struct Version {
    pub source: Source,
    pub outline: Outline,
    /// The names of the lists whose rows are test cases.
    pub tables: HashSet<String>,
    pub imported: HashSet<String>,
    pub lines: Vec<String>,
}

impl<'a> Program<'a> {
    pub fn read(path: &'a str, part: Part, (before, after): &Texts) -> Self {
        Self {
            path,
            part,
            before: Version::read(path, part, before),
            after: Version::read(path, part, after),
        }
    }

    /// Comments and layout do not count. With no text on either side, as for a new empty file or a
    /// version that is lost, it is taken to be changed.
    pub fn is_changed(&self) -> bool {
        self.before.source.root.hash != self.after.source.root.hash || self.after.is_empty()
    }
}

impl Version {
    fn read(path: &str, part: Part, text: &str) -> Self {
        let source = Source::parse(path, text);
        let outline = match part {
            Part::Code => Outline::default(),
            _ => source.outline(text, part == Part::CodeWithTests),
        };
        let imports = source.root.walk().filter(|node| node.kind == "import");
        let imported = imports
            .filter_map(|import| import.text_of("name").split('.').next())
            .map(str::to_owned)
            .collect();
        // They are kept to be quoted, and a minified file's one line would be quoted for every finding.
        let lines = text.lines().map(|line| shortened(line).into_owned()).collect();
        Self { tables: tables::names(&outline), imported, source, outline, lines }
    }

    pub fn is_empty(&self) -> bool {
        self.source.root.children.is_empty()
    }

    pub fn code(&self) -> Node {
        self.source.code(&self.outline)
    }

    /// What runs when the file is loaded.
    pub fn statements(&self) -> impl Iterator<Item = &Node> {
        self.outline
            .supports
            .iter()
            .filter(|support| support.kind == SupportKind::Statement)
            .map(|support| &support.node)
    }

    pub fn text(&self, lines: &std::ops::Range<usize>) -> &[String] {
        self.lines.get(lines.start..lines.end.min(self.lines.len())).unwrap_or_default()
    }
}

/// The two versions that a finding quotes from. They differ in path if a test has moved.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub before: &'a Version,
    pub after: &'a Version,
}

impl Versions<'_> {
    /// Gives the finding the lines that went and came, and the place of the first.
    pub fn quote(self, finding: Finding, old: &[&Node], new: &[&Node]) -> Finding {
        let line = new.first().or(old.first()).map_or(1, |node| node.lines.start + 1);
        // Of a long statement, the lines that both versions have would crowd out the change.
        let lines = |version: &'_ Version, nodes: &[&Node]| -> Vec<String> {
            let lines = nodes.iter().take(20).flat_map(|node| version.text(&node.lines));
            lines.map(|line| line.trim().to_owned()).collect()
        };
        let (went, came) = (lines(self.before, old), lines(self.after, new));
        // One with no name is reported as gone and as new, so its other version is somewhere in the file.
        let whole = |version: &Version| {
            Vec::from_iter(version.lines.iter().map(|line| line.trim().to_owned()))
        };
        let (only_went, only_came) = match (went.len(), came.len()) {
            (0, count) if count > LINES_A_SIDE => {
                (Vec::new(), lacking_from(&came, &whole(self.before)))
            }
            (count, 0) if count > LINES_A_SIDE => {
                (lacking_from(&went, &whole(self.after)), Vec::new())
            }
            _ => (lacking_from(&went, &came), lacking_from(&came, &went)),
        };
        if only_went.is_empty() && only_came.is_empty() {
            return finding.at(line).showing('-', &went).showing('+', &came);
        }
        finding.at(line).showing('-', only_went).showing('+', only_came)
    }
}

/// The lines of `own` that `other` does not have.
pub fn lacking_from<'a>(own: &'a [impl AsRef<str>], other: &[impl AsRef<str>]) -> Vec<&'a str> {
    let other: HashSet<&str> = other.iter().map(AsRef::as_ref).collect();
    own.iter().map(AsRef::as_ref).filter(|line| !other.contains(line)).collect()
}
