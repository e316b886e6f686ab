//! The receipt: for each item, the facts that a reviewer cannot see in the diff.
//!
//! `before` runs the item's tests on the code without its changes, with `graft` for tests that share
//! a file with code. `outcome` says what the two runs show of each test.

mod before;
mod outcome;

use serde::Serialize;

use self::outcome::{Run, Trial};
use super::finding::Finding;
use super::subject::Subject;
use super::test_changes;
use super::verifier::Verifier;
use crate::app::gates::GateFacts;
use crate::cycle::approval::{self, Standing};
use crate::cycle::plan::PlanTerms;
use crate::cycle::position;
use crate::cycle::runs::{self, CommandRun, Invocation};
use crate::cycle::scope::FileKind;
use crate::cycle::testing::delta::{TestDelta, file_of};
use crate::cycle::testing::source;
use crate::cycle::testing::suites::{Selected, Selector};
use crate::error::Result;
use crate::store::document::Document;
use crate::store::text;
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::records::{Approvable, Approval};

pub use self::outcome::{Outcome, Proof, TestProof};

#[derive(Debug, Default, Serialize)]
pub struct Receipt {
    pub items: Vec<ItemReceipt>,
    /// Manifests, runners' settings and runner scripts that changed, whoever changed them.
    pub test_config: Vec<String>,
    /// The older tests that were removed or skipped with no item.
    pub retired_without_item: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ItemReceipt {
    pub id: ItemId,
    pub route: String,
    pub documents: Vec<DocumentReceipt>,
    pub tests: Vec<TestProof>,
    /// The commands that ran them.
    pub commands: Vec<String>,
    /// Older tests that it removed or skipped.
    pub retired: Vec<String>,
    /// The tests that changed after they were seen to fail.
    pub changed_after_failing: Vec<String>,
    /// Whether it changed anything but tests, prose and free files.
    pub changes_code: bool,
}

#[derive(Debug, Serialize)]
pub struct DocumentReceipt {
    pub kind: DocumentKind,
    pub path: String,
    pub approval: Option<Approval>,
    /// Whether the document is still the one that was approved.
    pub holds: bool,
    /// What its front matter changes about the gates.
    pub terms: Vec<String>,
    /// The start of its design or decision.
    pub gist: Option<String>,
}

impl Verifier<'_> {
    pub(super) fn receipt(&self, subjects: &[Subject]) -> Result<Receipt> {
        let mut receipt = Receipt { test_config: self.changed_test_config(), ..Receipt::default() };
        for (index, subject) in subjects.iter().enumerate() {
            if !subject.is_settled()
                && subject.is_touched
                && subject.item.status() != Status::Archived
            {
                receipt.items.push(self.item_receipt(subject, &subjects[..index])?);
            }
        }
        let mut tests = self.range.changes.clone();
        tests.retain(|path, _| test_changes::may_hold_tests(self.project, path));
        let whole = TestDelta::of(&self.project.config, &tests, |path, change| {
            let text = |blob: &str| self.range.text(self.project, path, blob).unwrap_or_default();
            (text(&change.before), text(&change.after))
        });
        let is_listed =
            |test: &String| receipt.items.iter().any(|item| item.retired.contains(test));
        receipt.retired_without_item =
            whole.retired.into_iter().filter(|test| !is_listed(test)).collect();
        Ok(receipt)
    }

    fn changed_test_config(&self) -> Vec<String> {
        let suites = self.project.config.suites();
        let is_run = |path: &str| {
            let commands = suites
                .iter()
                .flat_map(|suite| [Some(&suite.command), suite.focused.as_ref()])
                .flatten();
            let mut words = commands.flat_map(|command| command.split_whitespace());
            words.any(|word| {
                word.trim_start_matches("./") == path || (word == "make" && path == "Makefile")
            })
        };
        let is_config = |path: &&String| match FileKind::of(&self.project.config.paths, path) {
            FileKind::TestConfig => true,
            FileKind::Test => path.ends_with("conftest.py"),
            _ => is_run(path),
        };
        self.range.changes.keys().filter(is_config).cloned().collect()
    }

    fn item_receipt(&self, subject: &Subject, earlier: &[Subject]) -> Result<ItemReceipt> {
        let item = &subject.item;
        let route = position::route_of(self.workflow, item);
        let documents = self.documents.documents(route, item);
        let delta = test_changes::delta(self.project, self.range, subject);
        let frozen = item.evidence().tests.unwrap_or_default();
        let was_changed = |(key, was): &(&String, &String)| {
            frozen.revised || delta.written.get(*key) != Some(was)
        };
        let amendment = self.amendment_of(subject);
        let since_base =
            amendment.as_ref().map(|part| test_changes::delta(self.project, self.range, part));
        let (tried, written) =
            amendment.as_ref().zip(since_base.as_ref()).unwrap_or((subject, &delta));
        let (tests, commands) = self.prove(tried, earlier, written, &PlanTerms::of(&documents))?;
        let is_code = |path: &String| {
            matches!(
                FileKind::of(&self.project.config.paths, path),
                FileKind::Code | FileKind::TestConfig
            )
        };
        Ok(ItemReceipt {
            id: item.id.clone(),
            route: route.name.clone(),
            documents: documents
                .all()
                .into_iter()
                .filter_map(|(kind, path)| self.document(subject, kind, &path))
                .collect(),
            tests,
            commands,
            retired: delta.retired.clone(),
            changed_after_failing: frozen
                .files
                .iter()
                .filter(was_changed)
                .map(|(key, _)| key.clone())
                .collect(),
            changes_code: subject.changes.keys().any(is_code),
        })
    }

    /// For an item that was complete at the base, only what has been done to it since.
    fn amendment_of(&self, subject: &Subject) -> Option<Subject> {
        subject.past.as_ref().filter(|past| past.status() == Status::Complete)?;
        let mut changes = subject.changes.clone();
        changes.retain(|path, change| {
            let since_base = self.range.changes.get(path);
            since_base.inspect(|since_base| change.before.clone_from(&since_base.before)).is_some()
        });
        Some(Subject { changes, ..subject.clone() })
    }

    fn document(
        &self,
        subject: &Subject,
        kind: DocumentKind,
        path: &str,
    ) -> Option<DocumentReceipt> {
        let document = Document::load(&self.project.repo, path).ok()??;
        let outline = document.outline();
        let gist = ["Detailed Design", "Decision", "Findings"]
            .iter()
            .find_map(|name| outline.section(name));
        let gist = gist.map(|section| text::clip(outline.visible(section.body).trim(), 400));
        Some(DocumentReceipt {
            holds: matches!(
                approval::standing(&subject.item, &kind, &document),
                Standing::Holds(_)
            ),
            approval: subject.item.approval(&Approvable::Document(kind.clone())),
            terms: PlanTerms::read(&document).describe(),
            gist: gist.filter(|gist| !gist.is_empty()),
            path: path.to_owned(),
            kind,
        })
    }

    /// Runs the item's new tests without its code and with it.
    fn prove(
        &self,
        subject: &Subject,
        earlier: &[Subject],
        delta: &TestDelta,
        plan: &PlanTerms,
    ) -> Result<(Vec<TestProof>, Vec<String>)> {
        let mut trial = Trial::new(self.written_tests(subject, delta));
        if trial.is_empty() && plan.reproduce.is_none() {
            return Ok(Default::default());
        }
        let selector = Selector::new(&self.project.config, &subject.item, &subject.changes);
        let suites = match &plan.test {
            _ if trial.is_empty() => Vec::new(),
            Some(narrower) => vec![selector.command(narrower, None)],
            None => selector.focused(&delta.files()),
        };
        let before = self.before(subject, earlier);
        trial.inseparable(&before.inseparable);
        for Selected { invocation, .. } in &suites {
            let head = self.run_at_head(invocation)?;
            let base = self.run_on(&before.with_tests, invocation)?;
            // A failure with no name may be an older test's, which a run without the new ones shows.
            let is_nameless = !base.passed()
                && base.exit.is_some()
                && base.results.failed.is_empty()
                && !base.results.is_trusted;
            let is_news = is_nameless && self.run_on(&before.without_tests, invocation)?.passed();
            trial.observe(&Run { record: &base, is_news }, &Run { record: &head, is_news: false });
        }
        let mut tests = trial.conclude();
        let reproduction = plan.reproduce.as_ref().map(|command| selector.command(command, None));
        if let Some(Selected { shown, invocation, .. }) = &reproduction {
            let plan = self
                .documents
                .documents(position::route_of(self.workflow, &subject.item), &subject.item)
                .find(&DocumentKind::Plan);
            let runs =
                [self.run_on(&before.with_tests, invocation)?, self.run_at_head(invocation)?];
            tests.push(TestProof::of_command(plan.unwrap_or_default(), shown, &runs));
        }
        Ok((tests, suites.into_iter().chain(reproduction).map(|selected| selected.shown).collect()))
    }

    /// Each test that the item added or changed, by file; a file stands for itself where it
    /// defines none that changed.
    fn written_tests(&self, subject: &Subject, delta: &TestDelta) -> Vec<(String, Option<String>)> {
        let mut tests = Vec::new();
        for path in
            delta.written.keys().map(|key| file_of(key)).collect::<std::collections::BTreeSet<_>>()
        {
            let Some(change) = subject.changes.get(path) else { continue };
            let now = || {
                (
                    String::new(),
                    self.range
                        .text(self.project, path, self.range.blob_now(path))
                        .unwrap_or_default(),
                )
            };
            let (before, after) =
                test_changes::texts(self.project, self.range, subject, path, change)
                    .unwrap_or_else(now);
            let old = source::definitions(path, &before);
            let mut names: Vec<String> = source::definitions(path, &after)
                .into_iter()
                .filter(|test| !old.iter().any(|was| was.fingerprint == test.fingerprint))
                .filter(|test| delta.own.iter().any(|own| own.test.name == test.name))
                .map(|test| test.name)
                .collect();
            names.dedup();
            tests.extend(names.is_empty().then(|| (path.to_owned(), None)));
            tests.extend(names.into_iter().map(|name| (path.to_owned(), Some(name))));
        }
        tests
    }

    fn run_at_head(&self, invocation: &Invocation) -> Result<CommandRun> {
        let workspace = &self.project.workspace;
        let made = workspace.fresh_record(&invocation.key, &workspace.tree()?.hash());
        made.map_or_else(
            || workspace.run(invocation, &GateFacts::of(self.project), &*self.project.progress),
            Ok,
        )
    }

    fn run_on(&self, files: &before::Files, invocation: &Invocation) -> Result<CommandRun> {
        let scratch = self.project.workspace.scratch_without(&Default::default())?;
        for (path, file) in files {
            scratch.put(path, file.bytes.as_deref(), file.is_executable)?;
        }
        Ok(runs::execute_in(&scratch, invocation, &*self.project.progress))
    }
}

impl Receipt {
    /// A warning for each item that changed code and whose new tests all pass without that change.
    pub fn findings(&self) -> Vec<Finding> {
        let shows_nothing = |item: &&ItemReceipt| {
            item.changes_code
                && item.tests.iter().all(|test| test.proof == Proof::PassesWithoutChange)
        };
        let finding = |item: &ItemReceipt| {
            let message =
                format!("{}: every test that it wrote passes without its change", item.id);
            Some(
                Finding::at("unproven", &item.tests.first()?.file, 1, message)
                    .about(&item.id)
                    .warning(),
            )
        };
        self.items.iter().filter(shows_nothing).filter_map(finding).collect()
    }
}
