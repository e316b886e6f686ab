//! The receipt: for each item, the facts that a reviewer cannot see in the diff.
//!
//! `before` gives the code without the item's changes, `trial` runs the item's tests on that and on
//! the head, and `outcome` says what the two runs show of each test.

mod before;
mod outcome;
mod trial;

use serde::Serialize;

use self::before::Others;
use super::commands::Reruns;
use super::finding::Finding;
use super::subject::Subject;
use super::test_changes;
use super::verifier::Verifier;
use crate::app::decisions::SPENT;
use crate::app::items;
use crate::cycle::approval::{self, Standing};
use crate::cycle::checks::{expectations, requests};
use crate::cycle::plan::PlanTerms;
use crate::cycle::position;
use crate::cycle::scope::FileKind;
use crate::cycle::testing::expectations::{Expectation, judges};
use crate::error::Result;
use crate::store::document::Document;
use crate::store::tree::{Change, Changes};
use crate::store::{git, text};
use crate::work::documents::DocumentKind;
use crate::work::fields::Status;
use crate::work::id::ItemId;
use crate::work::item::Item;
use crate::work::journal::{Entry, EntryKind};
use crate::work::records::{Approvable, Approval};
use crate::work::review::Review;

pub use self::outcome::{Outcome, Proof, TestProof};
pub use super::substance::{BoxProof, BoxReceipt};

#[derive(Debug, Default, Serialize)]
pub struct Receipt {
    pub items: Vec<ItemReceipt>,
    /// Manifests, runners' settings and runner scripts that changed, whoever changed them.
    pub test_config: Vec<String>,
    /// The older tests that were removed or skipped with no item.
    pub retired_without_item: Vec<String>,
    /// Every file of the project that differs from the base.
    pub changed_files: Vec<String>,
    /// The test commands that name no test, so that only their exit status counts.
    pub unnamed: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ItemReceipt {
    pub id: ItemId,

    pub route: String,
    /// The route that it had at the base, if that was another.
    pub earlier_route: Option<String>,
    /// The lines of its title and description that it no longer has, of those first committed.
    pub lost_wording: Vec<String>,
    /// How often a person rejected earlier attempts.
    pub rejections: u32,
    /// The nodes that it passed by, because its children did the work.
    pub left_to_children: Vec<String>,
    pub documents: Vec<DocumentReceipt>,
    pub boxes: Vec<BoxReceipt>,
    /// The changes that people asked for, and that have been answered.
    pub requests: Vec<requests::Answered>,
    /// The questions that have been answered. No gate can tell whether the work heeds the answer.
    pub questions: Vec<AnsweredQuestion>,
    /// The oldest first.
    pub reviews: Vec<Review>,
    pub tests: Vec<TestProof>,
    /// The commands that ran them.
    pub commands: Vec<String>,
    /// Older tests that it removed or skipped, and its own that it gave up.
    pub retired: Vec<String>,
    /// What it changed of older tests' expectations, before the code or with approval.
    pub expectations: Vec<Expectation>,
    /// The tests that changed after they were seen to fail.
    pub changed_after_failing: Vec<String>,
    /// Whether it changed anything but tests, prose and free files.
    pub changes_code: bool,
    pub had_failing_run: bool,
    /// Whether it closed on a route for code, with no file changed.
    pub changes_nothing: bool,
}

#[derive(Debug, Serialize)]
pub struct AnsweredQuestion {
    pub text: String,
    pub answer: String,
    pub by: String,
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
    pub(super) fn receipt(&self, subjects: &[Subject], reruns: &Reruns) -> Result<Receipt> {
        let mut receipt = Receipt {
            test_config: self.changed_test_config(),
            changed_files: self.range.all_changes.keys().cloned().collect(),
            unnamed: reruns.unnamed.clone(),
            ..Receipt::default()
        };
        for (index, subject) in subjects.iter().enumerate() {
            if !subject.is_settled()
                && subject.is_touched
                && subject.item.status() != Status::Archived
            {
                let others = Others { earlier: &subjects[..index], later: &subjects[index + 1..] };
                receipt.items.push(self.item_receipt(subject, others, reruns)?);
            }
        }
        let is_listed =
            |test: &String| receipt.items.iter().any(|item| item.retired.contains(test));
        receipt.retired_without_item =
            self.delta().retired.iter().filter(|test| !is_listed(test)).cloned().collect();
        Ok(receipt)
    }

    fn changed_test_config(&self) -> Vec<String> {
        let config = &self.project.config;
        let is_config = |path: &&String| match FileKind::of(&config.paths, path) {
            FileKind::TestConfig => true,
            FileKind::Test => path.ends_with("conftest.py"),
            _ => judges(config, path),
        };
        self.range.changes.keys().filter(is_config).cloned().collect()
    }

    fn item_receipt(
        &self,
        subject: &Subject,
        others: Others<'_>,
        reruns: &Reruns,
    ) -> Result<ItemReceipt> {
        let item = &subject.item;
        let route = position::route_of(self.workflow, item);
        let documents = self.documents.documents(route, item);
        let delta = test_changes::delta(self.project, self.range, subject);
        let frozen = item.evidence().tests.unwrap_or_default();
        let mut altered = frozen.changed_after_failing();
        let edited = frozen.files.iter().filter(|(key, was)| delta.written.get(*key) != Some(was));
        altered.extend(edited.map(|(key, _)| key.clone()));
        let amendment = self.amendment_of(subject);
        let since_base =
            amendment.as_ref().map(|part| test_changes::delta(self.project, self.range, part));
        let (tried, written) =
            amendment.as_ref().zip(since_base.as_ref()).unwrap_or((subject, &delta));
        let (tests, commands) = self.prove(tried, others, written, &PlanTerms::of(&documents))?;
        let is_code = |path: &String| FileKind::of(&self.project.config.paths, path).is_code();
        let mut accepted = expectations::accepted(item, &delta);
        let mut changed = [expectations::standing(item, &delta), reruns.approved.clone()].concat();
        // Two suites may show the same change.
        changed.retain(|change| accepted.remove(&change.key));
        let mut boxes = self.box_receipts(subject)?;
        for found in &mut boxes {
            let mut named = tests.iter().filter(|test| test.is_among(&found.by)).peekable();
            found.has_only_unproven_tests =
                named.peek().is_some() && named.all(|it| it.proof != Proof::Proven);
        }
        let history = item.history();
        let passed_by =
            route.nodes.iter().filter(|node| route.was_left_to_children(node, &history));
        Ok(ItemReceipt {
            id: item.id.clone(),

            route: route.name.clone(),
            rejections: item.evidence().rejections.unwrap_or(0),
            earlier_route: subject
                .past
                .as_ref()
                .map(|past| position::route_of(self.workflow, past).name.clone())
                .filter(|name| *name != route.name),
            lost_wording: self
                .as_first_filed(item)
                .iter()
                .flat_map(|it| items::lost_wording(it, item))
                .collect(),
            left_to_children: passed_by.map(|node| node.name.clone()).collect(),
            boxes,
            requests: requests::answered(&self.project.workspace, item),
            questions: answered_questions(item),
            reviews: item.evidence().reviews,
            documents: documents
                .all()
                .into_iter()
                .filter_map(|(kind, path)| self.document(subject, kind, &path))
                .collect(),
            tests,
            commands,
            retired: [&delta.retired[..], &frozen.given_up].concat(),
            expectations: changed,
            changed_after_failing: altered.into_iter().collect(),
            changes_code: tried.changes.keys().any(is_code),
            had_failing_run: frozen.command.is_some() && amendment.is_none(),
            changes_nothing: item.status() == Status::Complete
                && tried.changes.is_empty()
                && item.evidence().children.is_empty()
                && route.nodes.iter().any(|node| node.edits_code()),
        })
    }

    /// Its version at the base, or else in the commit that added it.
    fn as_first_filed(&self, item: &Item) -> Option<Item> {
        self.range.past.version_of(item).cloned().or_else(|| {
            let root = &self.project.repo.root;
            let commit = git::first_commit_of(root, self.range.base.commit.as_ref()?, item.path())?;
            Item::at_commit(root, &commit, item.path())
        })
    }

    /// For an item that was complete at the base, only what has been done to it since.
    fn amendment_of(&self, subject: &Subject) -> Option<Subject> {
        let past = subject.past.as_ref().filter(|past| past.status() == Status::Complete)?;
        let (then, now) = (past.evidence(), subject.item.evidence());
        let (mut changes, left_then) = (Changes::new(), then.recorded_changes());
        for (path, change) in &subject.changes {
            let Some(since_base) = self.range.changes.get(path) else { continue };
            let between = now.changes_between(path);
            let later = between.get(then.changes_between(path).len()..).unwrap_or_default();
            let before = left_then
                .get(path)
                .filter(|_| !later.is_empty())
                .and_then(|own| self.project.workspace.with_others_work(path, &own.after, later))
                .unwrap_or_else(|| since_base.before.clone());
            if before != change.after {
                changes.insert(path.clone(), Change { before, ..change.clone() });
            }
        }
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
        let gist = ["Detailed Design", "Decision", "Findings", "Wish"]
            .iter()
            .find_map(|name| outline.section(name));
        let gist = gist.map(|section| text::clip(outline.visible(section.body).trim(), 400));
        Some(DocumentReceipt {
            holds: matches!(
                approval::standing(&subject.item, &kind, &document),
                Standing::Holds(_)
            ),
            approval: subject
                .item
                .approval(&Approvable::Document(kind.clone()))
                .filter(|it| !it.withdrawn),
            terms: items::terms_of(&subject.item, &kind, &document),
            gist: gist.filter(|gist| !gist.is_empty()),
            path: path.to_owned(),
            kind,
        })
    }
}

impl Receipt {
    /// What its rows add to the findings that are `known`, so that the verdict agrees with them.
    pub fn findings(&self, known: &[Finding]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for ItemReceipt { id, tests, changes_code, .. } in &self.items {
            let about = |kind: &str, test: &TestProof, message: &str| {
                Finding::at(kind, &test.file, 1, format!("{id}: {message}")).about(id)
            };
            if let Some(test) = tests.iter().find(|test| test.proof == Proof::Failing)
                && !known.iter().any(|finding| finding.kind == "tests-fail")
            {
                findings.push(about("tests-fail", test, "a test that it wrote fails on the head"));
            }
            if let Some((test, cause)) =
                tests.iter().find_map(|test| Some((test, test.cause.as_ref()?)))
            {
                findings.push(about("not-judged", test, cause).warning());
            }
            // A helper has no result, and makes up for nothing.
            let may_show = |test: &TestProof| {
                matches!(test.proof, Proof::Proven | Proof::Failing) || test.cause.is_some()
            };
            if *changes_code
                && !tests.iter().any(may_show)
                && let Some(test) = tests.iter().find(|it| it.proof == Proof::PassesWithoutChange)
            {
                findings.push(
                    about("unproven", test, "every test that it wrote passes without its change")
                        .warning(),
                );
            }
        }
        findings
    }
}

fn answered_questions(item: &Item) -> Vec<AnsweredQuestion> {
    let journal = item.journal();
    let answered = |asked: &Entry| {
        let answer = journal.iter().find(|later| later.settles(&asked.id))?;
        Some(AnsweredQuestion {
            text: asked.text.clone(),
            answer: answer.text.clone(),
            by: answer.by.clone(),
        })
    };
    let is_of_work =
        |entry: &&Entry| entry.kind == EntryKind::Question && !entry.text.starts_with(SPENT);
    journal.iter().filter(is_of_work).filter_map(answered).collect()
}
