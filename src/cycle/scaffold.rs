//! Creates a node's documents on entry, and never over an existing one.

use jiff::Timestamp;

use super::decision_records;
use super::documents::Documents;
use super::position::Position;
use super::template::{Placeholders, Template};
use super::workflow::{Node, Scaffold};
use super::workspace::Workspace;
use crate::error::{Code, Error, Result};
use crate::store::document::Document;
use crate::store::markdown::Outline;
use crate::store::process::{self, Ending, Job};
use crate::store::progress::Progress;
use crate::store::transaction::Transaction;
use crate::store::{globs, text, time};
use crate::work::documents::DocumentKind;
use crate::work::item::Item;

pub struct Scaffolder<'a> {
    pub workspace: &'a Workspace,
    pub position: Position<'a>,
    pub now: Timestamp,
}

impl Scaffolder<'_> {
    /// Makes what comes from templates and returns the new files. The caller saves the item.
    pub fn apply_templates(
        &self,
        transaction: &mut Transaction,
        item: &mut Item,
    ) -> Result<Vec<String>> {
        let mut created = Vec::new();
        for scaffold in &self.position.node().scaffolds {
            let Some(pattern) = scaffold.pattern(&self.workspace.config) else {
                self.add_section(item, scaffold)?;
                continue;
            };
            if self.documents(item).find(&scaffold.key()).is_none()
                && let Some((path, text)) = self.draft(item, scaffold, &pattern)?
                && transaction.create(&path, &text)?
            {
                item.link_document(&scaffold.key(), &path)?;
                created.push(path);
            }
        }
        self.link_documents(item)?;
        Ok(created)
    }

    /// Runs the scaffold commands whose file is missing, and returns the files that they made.
    pub fn run_commands(&self, item: &Item, progress: &dyn Progress) -> Result<Vec<String>> {
        let mut created = Vec::new();
        let placeholders = Placeholders::of(item);
        for scaffold in &self.position.node().scaffolds {
            let Some(command) = &scaffold.command else { continue };
            if scaffold.template().is_some() || self.documents(item).find(&scaffold.key()).is_some()
            {
                continue;
            }
            let (command, timeout) =
                (placeholders.fill_command(command), self.workspace.config.timeout.0);
            let job = Job {
                command: &command,
                folder: &self.workspace.repo.root,
                env: &placeholders.environment(),
                timeout,
                input: None,
            };
            let run = process::run(&job, progress);
            self.workspace.forget_tree();
            if run.ending != Ending::Exited(0) {
                return Err(Error::environment(
                    Code::Scaffold,
                    format!("`{command}` failed: {}", text::clip(&run.output, 300)),
                ));
            }
            created.extend(self.documents(item).find(&scaffold.key()));
        }
        Ok(created)
    }

    /// Records in `cycle_docs` each of the node's documents that exists.
    pub fn link_documents(&self, item: &mut Item) -> Result<()> {
        for kind in self.position.node().scaffolds.iter().map(Scaffold::key) {
            let documents = self.documents(item);
            if let (None, Some(path)) = (documents.linked(&kind), documents.find(&kind)) {
                item.link_document(&kind, &path)?;
            }
        }
        Ok(())
    }

    /// Gives the work file the Closure section of its route, ahead of the node that would.
    pub fn add_closure(&self, item: &mut Item) -> Result<()> {
        let closure = self.position.route.scaffolds().find(|scaffold| scaffold.is_closure());
        closure.map_or(Ok(()), |closure| self.add_section(item, closure))
    }

    /// The headings of the sections that the route adds to the work file, such as Demo.
    pub fn section_titles(&self, item: &Item) -> Result<Vec<String>> {
        let mut titles = Vec::new();
        for scaffold in self.position.route.scaffolds() {
            if scaffold.pattern(&self.workspace.config).is_none()
                && let Some(section) = self.section(item, scaffold)?
            {
                let outline = Outline::new(&section, 0);
                titles.extend(outline.headings.first().map(|heading| heading.title.clone()));
            }
        }
        Ok(titles)
    }

    fn section(&self, item: &Item, scaffold: &Scaffold) -> Result<Option<String>> {
        if scaffold.is_tests() {
            return Ok(None);
        }
        let placeholders = Placeholders { date: &time::date(self.now), ..Placeholders::of(item) };
        self.template(scaffold)?.map(|template| template.render(&placeholders)).transpose()
    }

    /// Appends a scaffold that has no file of its own to the work file, unless it is there.
    fn add_section(&self, item: &mut Item, scaffold: &Scaffold) -> Result<()> {
        let Some(section) = self.section(item, scaffold)? else { return Ok(()) };
        let outline = Outline::new(&section, 0);
        let has = |title: &str| item.doc.outline().section(title).is_some();
        if !outline.headings.first().is_some_and(|heading| has(&heading.title)) {
            item.doc.append(&section);
            return Ok(());
        }
        // The item has the heading already; only the parts that it lacks are added under it.
        let missing: Vec<&str> = (1..outline.headings.len())
            .filter(|&index| !has(&outline.headings[index].title))
            .map(|index| {
                section[outline.headings[index].span.start..outline.section_at(index).body.end]
                    .trim_end()
            })
            .collect();
        missing
            .iter()
            .for_each(|part| item.doc.append_to_section(&outline.headings[0].title, part));
        Ok(())
    }

    fn documents<'a>(&'a self, item: &'a Item) -> Documents<'a> {
        self.workspace.documents(self.position.route, item)
    }

    fn template(&self, scaffold: &Scaffold) -> Result<Option<Template>> {
        scaffold.template().map_or(Ok(None), |name| {
            Template::load(&self.workspace.repo, &self.workspace.config, name)
        })
    }

    /// The path and text of a new document; `None` if a shell command has to make it.
    fn draft(
        &self,
        item: &Item,
        scaffold: &Scaffold,
        pattern: &str,
    ) -> Result<Option<(String, String)>> {
        let (date, (pattern, number)) =
            (time::date(self.now), self.numbering(item, scaffold, pattern));
        let outline = item.doc.outline();
        let context = outline
            .section("Context")
            .map(|section| outline.visible(section.body))
            .unwrap_or_default();
        let placeholders = Placeholders {
            date: &date,
            number: &number,
            body: context.trim(),
            ..Placeholders::of(item)
        };
        let path = placeholders.fill_path(&pattern);
        // `touch FILE` needs no shell, so it works from a hook and makes the file's folder too.
        let touched = scaffold.command.as_ref().and_then(|command| command.strip_prefix("touch "));
        if let Some(file) =
            touched.filter(|file| !file.contains([' ', '"', '\'', '$', ';', '*', '&']))
        {
            return Ok(Some((placeholders.fill_pattern(file), String::new())));
        }
        let text = match (self.template(scaffold)?, scaffold.template()) {
            (Some(template), _) => template.render(&placeholders)?,
            (None, Some(_)) if scaffold.is_tests() => String::new(),
            (None, Some(_)) => skeleton(self.position.node(), item)?,
            (None, None) => return Ok(None),
        };
        if path.ends_with(".md") {
            Document::parse(&path, text.clone()).map_err(|problem| {
                Error::input(
                    Code::BadTemplate,
                    format!("the template `{}` makes an unreadable file: {problem}", scaffold.kind),
                )
                .hint("mend the template; in front matter write `{{ title | yaml }}`")
            })?;
        }
        Ok(Some((path, text)))
    }

    /// The pattern of a new document and its number. A decision is named like those before it.
    fn numbering(&self, item: &Item, scaffold: &Scaffold, pattern: &str) -> (String, String) {
        let Workspace { repo, config, .. } = self.workspace;
        if scaffold.key() == DocumentKind::Adr
            && scaffold.pattern.is_none()
            && let Some(next) = decision_records::next_in(repo, &config.paths.adr)
        {
            return next;
        }
        (pattern.to_owned(), self.next_number(item, pattern))
    }

    /// One more than the highest number in the names of the pattern's files.
    fn next_number(&self, item: &Item, pattern: &str) -> String {
        let Some((before, _)) =
            pattern.split_once("{number}").or_else(|| pattern.split_once("{nnn}"))
        else {
            return String::new();
        };
        let before = Placeholders::of(item).fill_pattern(before);
        let number = |path: &String| {
            path.get(before.len()..)?
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse::<u32>()
                .ok()
        };
        let highest = globs::expand(&self.workspace.repo.root, &format!("{before}*"))
            .iter()
            .filter_map(number)
            .max();
        format!("{:03}", u64::from(highest.unwrap_or(0)) + 1)
    }
}

/// A document for a type that has no template: the headings that the node's gate asks for.
fn skeleton(node: &Node, item: &Item) -> Result<String> {
    let mut body = format!("# {}\n", item.title());
    for criterion in node.criteria() {
        if let Some(rule) = criterion.check.section() {
            let heading = format!("\n## {}\n", rule.title());
            if !body.contains(&heading) {
                body += &heading;
            }
        }
    }
    Ok(Document::draft_for(item, &body)?.text().to_owned())
}
