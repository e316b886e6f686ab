//! What a plan's front matter may change about its item's gates. It counts only while the plan's
//! approval holds, so an agent cannot loosen a gate alone.

use super::approval::{self, Standing};
use super::documents::Documents;
use crate::store::document::Document;
use crate::store::yaml::Node;
use crate::work::documents::DocumentKind;
use crate::work::records::Approvable;

#[derive(Debug, Clone, Default)]
pub struct PlanTerms {
    /// The code that may change; with none, any.
    pub files: Vec<String>,
    /// A narrower test command, for the phases before closing.
    pub test: Option<String>,
    /// `tests_first: false`.
    pub skips_failing_run: bool,
    /// For a bug with no easy test: a command that fails until it is mended.
    pub reproduce: Option<String>,
    /// For a bug with no command either: what a person must confirm.
    pub confirm: Option<String>,
    /// The item is an investigation that may edit code. It must restore it, so needs no approval.
    pub is_spiking: bool,
}

impl PlanTerms {
    pub fn of(documents: &Documents<'_>) -> Self {
        let approved = || {
            documents.item.approval(&Approvable::PLAN)?;
            let plan =
                Document::load(documents.repo, &documents.find(&DocumentKind::Plan)?).ok()??;
            matches!(
                approval::standing(documents.item, &DocumentKind::Plan, &plan),
                Standing::Holds(_)
            )
            .then_some(plan)
        };
        let node =
            || Some(&documents.route.nodes[documents.route.index_of(&documents.item.node()?)?]);
        let is_spiking =
            documents.item.is_spike() && node().is_some_and(|node| node.investigates());
        Self { is_spiking, ..approved().map(|plan| Self::read(&plan)).unwrap_or_default() }
    }

    /// The terms as written, approved or not.
    pub fn read(plan: &Document) -> Self {
        let files = plan.fields().get("files").map_or(&[][..], Node::items);
        let is_no = |word: &str| ["false", "no", "off"].contains(&word.to_lowercase().as_str());
        Self {
            files: files.iter().filter_map(Node::text).map(str::to_owned).collect(),
            test: plan.field("test").map(str::to_owned),
            skips_failing_run: plan.field("tests_first").is_some_and(is_no)
                || (plan.field("confirm").is_some() && plan.field("reproduce").is_none()),
            reproduce: plan.field("reproduce").map(str::to_owned),
            confirm: plan.field("confirm").map(str::to_owned),
            is_spiking: false,
        }
    }

    /// The terms in words, for the person who approves them.
    pub fn describe(&self) -> Vec<String> {
        let files =
            (!self.files.is_empty()).then(|| format!("only {} may change", self.files.join(", ")));
        let test = self.test.as_ref().map(|command| format!("phases run `{command}`"));
        let reproduce =
            self.reproduce.as_ref().map(|command| format!("`{command}` stands for a test"));
        let confirm = self.confirm.as_ref().map(|check| format!("a person confirms: {check}"));
        [
            files,
            test,
            reproduce,
            confirm,
            self.skips_failing_run.then(|| "no failing run".to_owned()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
