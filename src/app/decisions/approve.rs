//! `approve`: a person accepts a document as it stands, a large change, changed expectations, code
//! that is fitted to the tests, or a check left to them.

use std::collections::BTreeSet;

use serde::Serialize;

use super::due::{approvables, expectations_to_approve, fitted_to_approve};
use super::requests;
use crate::app::claims;
use crate::app::gates::{self, GateFacts};
use crate::app::items::{self, ItemView};
use crate::app::project::{Edit, Project};
use crate::cycle::approval::{self, WantedApproval};
use crate::cycle::breakdown::Breakdown;
use crate::cycle::checks::built_in::BLOCKERS;
use crate::cycle::checks::review;
use crate::cycle::inspection::{Commands, Facts};
use crate::cycle::position::Position;
use crate::cycle::testing::expectations::Expectation;
use crate::cycle::testing::fitted::Fit;
use crate::error::{Code, Error, Result};
use crate::store::document::Document;
use crate::store::tree::Changes;
use crate::store::{state, text, time};
use crate::work::documents::DocumentKind;
use crate::work::item::Item;
use crate::work::records::{Approvable, Approval};

#[derive(Debug, Serialize)]
pub struct Approved {
    pub item: ItemView,
    /// What was approved, in words.
    pub approved: Vec<String>,
    /// The changed expectations among that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<Expectation>,
    /// The fitted code among that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fitted: Vec<Fit>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Approving<'a> {
    /// Whether the approval of an epic's breakdown stands for its children's plans.
    pub plans: bool,
    pub shown: Shown<'a>,
}

/// What was on the person's screen. An agent may work on meanwhile, so what differs now is refused.
#[derive(Debug, Clone, Copy, Default)]
pub enum Shown<'a> {
    /// The approval is of the work as it stands.
    #[default]
    Nothing,
    /// The keys of the changed expectations and fitted code, as a prompt lists them.
    Places(&'a [String]),
    /// Those, the hashes of the documents, and each [`code_mark`], as the board shows them.
    Everything(&'a [String]),
}

fn require_among(shown: &[String], mark: &String, what: &str) -> Result<()> {
    if shown.contains(mark) {
        return Ok(());
    }
    Err(Error::refused(Code::Changed, format!("{what} has changed since it was shown"))
        .hint("read it again, then approve"))
}

/// Stands for one question about an item's code, and for that very code.
pub fn code_mark(subject: &Approvable, changes: &Changes) -> String {
    let files: Vec<_> = changes.iter().map(|(path, change)| (path, &change.after)).collect();
    text::digest(serde_json::json!([subject, files]).to_string())
}

/// Approves what the item's node asks for, and any earlier document that has changed since.
pub fn approve(project: &Project, name: &str, approving: Approving<'_>) -> Result<Approved> {
    let mut edit = project.begin_edit()?;
    let mut item = claims::find_locked(&edit, name)?;
    claims::require_own_copy(project, &item, "approve")?;
    let is_ratification = !item.is_open() && !item.provisional_approvals().is_empty();
    let position = if is_ratification {
        project.position(&item)?
    } else {
        items::position_to_move_from(project, &item)?
    };
    let wanted = due_from_caller(project, &item, position, approving.plans)?;
    let is_wanted = |subject: Approvable| wanted.iter().any(|due| due.subject == subject);
    let expectations = if is_wanted(Approvable::Expectations) {
        expectations_to_approve(project, &item)
    } else {
        Vec::new()
    };
    let fitted =
        if is_wanted(Approvable::Fitted) { fitted_to_approve(project, &item) } else { Vec::new() };
    // The code of an item that has ended cannot change.
    if item.is_open() {
        if let Shown::Everything(shown) = approving.shown {
            for due in wanted.iter().filter(|due| due.subject.document().is_none()) {
                let mark = code_mark(&due.subject, &project.changes_of(&item)?);
                require_among(shown, &mark, &format!("the code of {}", item.id))?;
            }
        }
        if let Shown::Places(shown) | Shown::Everything(shown) = approving.shown {
            for place in expectations.iter().chain(&fitted) {
                require_among(shown, &place.key, &place.path)?;
            }
        }
    }
    let mut approved = Vec::new();
    for approvable in wanted {
        let places = if approvable.subject == Approvable::Fitted { &fitted } else { &expectations };
        approved.push(approve_one(&mut edit, &mut item, position, &approvable, places, approving)?);
    }
    claims::save(&mut edit, &mut item)?;
    edit.commit()?;
    if !project.caller.is_agent() {
        requests::forget_as_asked(project, &item.id);
    }
    // A parked item's work is not in the tree, so its gate has nothing to say.
    if !is_ratification && item.parking().is_none() {
        warn_of_what_is_left(project, &item, position)?;
    }
    Ok(Approved { item: items::view_of(project, &item)?, approved, expectations, fitted })
}

/// What waits for an approval that this caller may give. It is an error if nothing does.
fn due_from_caller(
    project: &Project,
    item: &Item,
    position: Position<'_>,
    plans: bool,
) -> Result<Vec<WantedApproval>> {
    let mut wanted = approvables(project, item, position);
    if plans && wanted.iter().all(|due| due.subject != Approvable::BREAKDOWN) {
        if item.approval(&Approvable::BREAKDOWN).is_none() {
            return Err(Error::input(
                Code::Usage,
                format!(
                    "`--plans` is for an epic's breakdown, and {} has none to approve",
                    item.id
                ),
            )
            .hint(format!("run `sprag approve {}`", item.id)));
        }
        wanted.push(WantedApproval { subject: Approvable::BREAKDOWN, sets: "approved".into() });
    }
    let is_anything_due = !wanted.is_empty();
    wanted.retain(|due| {
        GateFacts::of(project).caller_may_approve(&due.subject)
            || (item.is_open() && GateFacts::of(project).caller_is_granted(&due.subject))
    });
    if wanted.is_empty()
        && (is_anything_due || !GateFacts::of(project).caller_may_approve(&Approvable::PLAN))
    {
        project.require_person("approve", &format!("sprag approve {}", item.id))?;
    }
    if wanted.is_empty() {
        return Err(Error::refused(
            Code::NothingToApprove,
            format!("{} has nothing to approve in {}", item.id, position.label()),
        )
        .hint(format!("run `sprag check {}` to see what its gate needs", item.id)));
    }
    Ok(wanted)
}

fn warn_of_what_is_left(project: &Project, item: &Item, position: Position<'_>) -> Result<()> {
    let gate = gates::gate_at_hand(project, item, position)?;
    let faults = gate.unmet().filter(|verdict| !verdict.wants_run && verdict.name != BLOCKERS);
    for fault in faults.take(3) {
        let is_of_document = !fault.message.starts_with(item.path());
        let again = if is_of_document {
            "; a change to an approved document needs approval again"
        } else {
            ""
        };
        project.warn(format!("{}{again}", fault.message));
    }
    items::warn_of_questions(project, item);
    Ok(())
}

/// Records one approval, and says in words what it was of.
fn approve_one(
    edit: &mut Edit<'_>,
    item: &mut Item,
    position: Position<'_>,
    wanted: &WantedApproval,
    places: &[Expectation],
    approving: Approving<'_>,
) -> Result<String> {
    let (project, plans) = (edit.project, approving.plans);
    let mut covers = Vec::new();
    let (hash, description) = match &wanted.subject {
        Approvable::Changes => {
            // With no files named, the limit is lifted for good.
            if let Shown::Everything(_) = approving.shown {
                covers = project.changes_of(item)?.into_keys().collect();
            }
            let which = if covers.is_empty() { ", now or later" } else { "" };
            (None, format!("more changed files than its route allows{which}"))
        }
        Approvable::Expectations | Approvable::Fitted => {
            let earlier = item.approval(&wanted.subject).into_iter().flat_map(|given| given.covers);
            let keys: BTreeSet<String> =
                earlier.chain(places.iter().map(|place| place.key.clone())).collect();
            covers = keys.into_iter().collect();
            let description = match wanted.subject {
                Approvable::Fitted => "the code that is fitted to the tests",
                _ => "the changed expectations",
            };
            (Some(text::digest(covers.join("\n"))), description.to_owned())
        }
        Approvable::Review => {
            let hash = review::hash_for_pass(&project.config.paths, &project.changes_of(item)?);
            let findings =
                review::open_rounds(item).pop().into_iter().flat_map(|last| last.findings);
            let findings: String = findings.map(|finding| format!("\n- {finding}")).collect();
            (Some(hash), format!("the change, in spite of what the reviewer found:{findings}"))
        }
        Approvable::Confirmation => {
            let inspection = gates::inspect(project, item, position, Commands::AtHand)?;
            let check = inspection.plan().confirm.as_deref().unwrap_or_default();
            (Some(inspection.work_hash()?), format!("the check: {check}"))
        }
        Approvable::Document(kind) => {
            let document = mark_approved(edit, item, position, kind, &wanted.sets)?;
            let hash = approval::hash(&document);
            if let Shown::Everything(shown) = approving.shown {
                require_among(shown, &hash, &document.path)?;
            }
            if !project.caller.is_agent() {
                requests::settle(project, item, kind)?;
            }
            // Only a convenience for the next review, which shows what changed since.
            let _ = state::write(&project.repo.shared_dir(), &copy_name(&hash), &document.text());
            let mut terms = match kind {
                DocumentKind::Breakdown => Breakdown::read(&document).describe(plans),
                _ => Vec::new(),
            };
            terms.extend(items::terms_of(item, kind, &document));
            let description = if terms.is_empty() {
                document.path
            } else {
                format!("{} ({})", document.path, terms.join("; "))
            };
            (Some(hash), description)
        }
    };
    let (agent, plans) =
        (project.caller.is_agent(), plans && wanted.subject == Approvable::BREAKDOWN);
    // A person's approval is worth recording after an agent's of the same text.
    let is_recorded = item.approval(&wanted.subject).is_some_and(|known| {
        known.hash == hash
            && known.covers == covers
            && (agent || !known.agent)
            && known.plans == plans
            && known.through.is_none()
    });
    if !is_recorded {
        item.add_approval(&Approval {
            subject: wanted.subject.clone(),
            hash,
            by: project.actor().to_owned(),
            at: time::stamp(project.now()),
            agent,
            covers,
            plans,
            through: None,
            withdrawn: false,
            provisional: !GateFacts::of(project).caller_may_approve(&wanted.subject),
        })?;
    }
    Ok(description)
}

/// Gives an open item's document its approved `status`, and returns it as it then is.
fn mark_approved(
    edit: &mut Edit<'_>,
    item: &Item,
    position: Position<'_>,
    kind: &DocumentKind,
    status: &str,
) -> Result<Document> {
    let project = edit.project;
    let missing = || {
        Error::refused(Code::GateUnmet, format!("{} has no {kind} document", item.id)).hint(
            format!(
                "run `sprag enter {} {}` to scaffold it",
                item.id,
                text::shell_quote(&position.node().name)
            ),
        )
    };
    let path = project.workspace.documents(position.route, item).find(kind).ok_or_else(missing)?;
    if item.is_open() {
        items::set_document_status(edit, &path, status)?;
    }
    Document::load(&project.repo, &path)?.ok_or_else(missing)
}

/// A document as it was last approved, if this machine saw it then.
pub fn approved_text(project: &Project, item: &Item, kind: &DocumentKind) -> Option<String> {
    let is_of_it = |given: &Approval| given.subject.document() == Some(kind) && !given.withdrawn;
    let given = item.approvals().into_iter().rfind(is_of_it)?;
    state::read(&project.repo.shared_dir(), &copy_name(&given.hash?))
}

fn copy_name(hash: &str) -> String {
    format!("approved/{}.json", text::slug(hash))
}
