//! Scaffolds the merging of several notes into one. It changes and removes no note.

use serde::Serialize;

use super::handle::Notes;
use super::shared::{begin_brain_edit, warn_of_claimed_work};
use super::split::tagged;
use crate::app::project::Project;
use crate::brain::cluster::Squeeze;
use crate::brain::compose::synthesis_draft;
use crate::brain::id::{NoteId, NoteType, listed};
use crate::brain::layout::DRAFTS;
use crate::brain::survey::Survey;
use crate::error::{Code, Error, Result};
use crate::store::text::{digest, shell_quote, slug};

#[derive(Debug, Serialize)]
pub struct Synthesis {
    /// The path of the draft.
    pub draft: String,
    #[serde(rename = "type")]
    pub kind: NoteType,
    /// The notes that the synthesis may replace.
    pub candidates: Vec<NoteId>,
    /// Notes of the cluster that are of another type.
    pub left_out: Vec<NoteId>,
    /// The command that deposits the finished draft.
    pub next: String,
    pub commit_message: String,
}

/// `sources` is one tag, or several notes. Of a tag's notes, those of `kind` or else of the commonest type are taken.
pub fn synthesize(
    project: &Project,
    sources: &[String],
    kind: Option<NoteType>,
) -> Result<Synthesis> {
    warn_of_claimed_work(project);
    let mut edit = begin_brain_edit(project)?;
    let survey = Notes::of(project).survey()?;
    let (tag, members) = synthesis_sources(project, &survey, sources)?;
    let count = |kind: &NoteType| members.iter().filter(|id| id.kind == *kind).count();
    let kind =
        kind.or_else(|| NoteType::ALL.into_iter().max_by_key(count)).unwrap_or(NoteType::Learn);
    let (candidates, left_out): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|id| id.kind == kind);
    if !left_out.is_empty() && (tag.is_none() || candidates.len() < 2) {
        return Err(Error::refused(
            Code::MixedTypes,
            format!(
                "notes are never merged across types, and these are not {kind}: {}",
                listed(left_out)
            ),
        )
        .hint("name two or more notes of one type"));
    }
    if candidates.len() < 2 {
        return Err(Error::refused(Code::TooFew, "a synthesis needs two or more notes")
            .hint("run `sprag brain status` to see the clusters"));
    }
    let name = tag.map_or_else(|| listed(&candidates), str::to_owned);
    let file = Some(slug(&name))
        .filter(|slug| *slug == name)
        .unwrap_or_else(|| format!("{}-{}", slug(&name), &digest(&name)[..6]));
    let draft = Notes::of(project).layout().path(&format!(
        "{DRAFTS}/{}-{}.md",
        kind.folder(),
        file.trim_start_matches('-')
    ));
    let places = candidates.iter().filter_map(|id| survey.graph.place(id));
    let described: Vec<_> = places
        .map(|at| (&survey.graph.nodes[at].note, survey.standings[at].summary.as_str()))
        .collect();
    if !edit.create(&draft, &synthesis_draft(&name, &described))? {
        project.warn(format!("{draft} is there already, and was left as it is"));
    }
    edit.commit()?;
    let tag_option = tag.map(|tag| format!(" --tag {}", shell_quote(tag))).unwrap_or_default();
    Ok(Synthesis {
        next: format!(
            "sprag brain deposit TITLE --type {kind}{tag_option} --draft {} --unanswered QUESTION",
            shell_quote(&draft)
        ),
        commit_message: format!(
            "Synthesis consolidation: {name} — {0} files → 1, {0} retired",
            candidates.len()
        ),
        draft,
        kind,
        candidates,
        left_out,
    })
}

fn synthesis_sources<'name>(
    project: &Project,
    survey: &Survey,
    sources: &'name [String],
) -> Result<(Option<&'name str>, Vec<NoteId>)> {
    if let [tag] = sources {
        let members = tagged(survey, tag)?;
        if !survey
            .clusters()
            .iter()
            .any(|cluster| cluster.tag == *tag && cluster.squeeze != Squeeze::No)
        {
            project.warn(format!(
                "{tag} is not near its squeeze point, so a synthesis may be premature"
            ));
        }
        return Ok((Some(tag), members));
    }
    let ids: std::collections::BTreeSet<NoteId> =
        sources.iter().map(|name| Ok(Notes::of(project).find(name)?.id)).collect::<Result<_>>()?;
    Ok((None, ids.into_iter().collect()))
}
