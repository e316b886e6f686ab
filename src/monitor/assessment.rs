//! The assessment of one item, cut to fit its token budget in every form that it is shown in.

use std::collections::HashSet;

use serde::Serialize;

use super::budget::{self, MAX_TOKENS};
use super::opinion::Opinion;
use super::remedy::Remediation;
use super::render;
use super::signal::Indicator;
use super::situation::{Line, Situation, Subgoal, Unknown};
use super::verdict::Impasse;

/// Entries kept of each list and tokens of each text, from roomy to bare.
const CUTS: [(usize, usize); 7] = [(5, 60), (3, 45), (2, 36), (2, 22), (1, 26), (1, 12), (0, 12)];
/// Left for what a front end puts around the JSON.
const ENVELOPE_TOKENS: usize = 15;

#[derive(Debug, Clone, Serialize)]
pub struct Assessment {
    pub id: String,
    pub goal: Goal,
    pub progress: Progress,
    pub impasse: Impasse,
    pub remediation: Remediation,
    pub johari: Johari,
    /// The Unknown Registry's open entries, blocking ones first.
    pub unknowns: Vec<Unknown>,
    /// What its investigations found, and the notes of the brain that bear on it.
    pub learnings: Vec<Line>,
    pub clarification_required: bool,
    pub questions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_opinion: Option<Opinion>,
    /// Entries left out to stay within the budget.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted: usize,
    /// The memory file, unless it could not be written.
    pub file: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Goal {
    pub primary: String,
    pub subgoals: Vec<Subgoal>,
    pub hard: Vec<String>,
    pub soft: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Progress {
    pub made: bool,
    pub evidence: Vec<String>,
    /// Signs of a stall other than the impasse's own evidence.
    pub stalls: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Johari {
    /// Decisions and progress.
    pub open: Vec<String>,
    /// Assumptions that nobody has checked.
    pub hidden: Vec<String>,
    /// Assumptions proved wrong.
    pub blind: Vec<String>,
    /// The IDs of open unknowns.
    pub unknown: Vec<String>,
    /// The IDs of resolved unknowns.
    pub resolved: Vec<String>,
    /// The IDs of the notes from earlier nodes, which the report does not call new.
    #[serde(skip)]
    pub earlier: HashSet<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Assessment {
    pub fn new(
        situation: &Situation,
        indicators: &[Indicator],
        impasse: Impasse,
        remediation: Remediation,
    ) -> Self {
        let shown = |lines: &[Line]| lines.iter().map(Line::to_string).collect::<Vec<_>>();
        let mut questions = shown(&situation.questions);
        if questions.is_empty() {
            questions.extend(remediation.question.clone());
        }
        let mut subgoals = situation.subgoals.clone();
        subgoals.sort_by_key(|subgoal| subgoal.status);
        let mut unknowns = situation.unknowns.clone();
        unknowns.sort_by_key(|unknown| !unknown.blocking);
        let stalls = indicators.iter().filter(|found| found.counts());
        let stalls = stalls.map(|found| found.evidence.clone());
        Self {
            id: situation.id.clone(),
            goal: Goal {
                primary: situation.goal.clone(),
                subgoals,
                hard: shown(&situation.hard),
                soft: shown(&situation.soft),
            },
            progress: Progress {
                made: !situation.progress.is_empty() && !impasse.detected,
                evidence: situation.progress.clone(),
                stalls: stalls.filter(|stall| !impasse.evidence.contains(stall)).collect(),
            },
            johari: Johari {
                open: shown(&situation.confirmed),
                hidden: shown(&situation.assumptions),
                blind: shown(&situation.invalidated),
                unknown: unknowns.iter().map(|unknown| unknown.line.id.clone()).collect(),
                resolved: situation.resolved_unknowns.clone(),
                earlier: situation.earlier.clone(),
            },
            unknowns,
            impasse,
            remediation,
            learnings: situation.findings.clone(),
            clarification_required: !questions.is_empty(),
            questions,
            second_opinion: None,
            omitted: 0,
            file: None,
        }
    }

    /// The fullest version that fits as text, as JSON and as a memory file.
    pub fn within_budget(&self) -> Self {
        let mut cut = self.clone();
        for (entries, tokens) in CUTS {
            cut = self.clone().cut(entries, tokens);
            let json = serde_json::to_string(&cut).unwrap_or_default();
            let forms = [json, render::report(&cut), render::memory_file(&cut)];
            if forms.iter().all(|form| budget::tokens(form) + ENVELOPE_TOKENS <= MAX_TOKENS) {
                break;
            }
        }
        cut
    }

    /// Evidence and questions keep an entry, and twice the room, whatever else goes.
    fn cut(mut self, entries: usize, tokens: usize) -> Self {
        let mut cutter = Cutter { entries, tokens, omitted: 0 };
        let (goal, progress, johari) = (&mut self.goal, &mut self.progress, &mut self.johari);
        goal.primary = budget::clip(&goal.primary, tokens);
        cutter.cut(&mut goal.subgoals, |subgoal| &mut subgoal.text);
        cutter.cut(&mut self.unknowns, |unknown| &mut unknown.line.text);
        cutter.cut(&mut self.learnings, |learning| &mut learning.text);
        let Johari { open, hidden, blind, unknown, resolved, earlier: _ } = johari;
        let Progress { evidence, stalls, .. } = progress;
        for list in
            [&mut goal.hard, &mut goal.soft, evidence, stalls, open, hidden, blind, resolved]
        {
            cutter.cut(list, |text| text);
        }
        unknown.truncate(entries);
        if let Some(opinion) = &mut self.second_opinion {
            opinion.rationale = budget::clip(&opinion.rationale, tokens);
        }
        cutter = Cutter { entries: entries.max(1), tokens: tokens * 2, ..cutter };
        cutter.cut(&mut self.impasse.evidence, |text| text);
        cutter.cut(&mut self.questions, |text| text);
        Self { omitted: self.omitted + cutter.omitted, ..self }
    }
}

struct Cutter {
    entries: usize,
    tokens: usize,
    omitted: usize,
}

impl Cutter {
    fn cut<T>(&mut self, list: &mut Vec<T>, text_of: impl Fn(&mut T) -> &mut String) {
        self.omitted += list.len().saturating_sub(self.entries);
        list.truncate(self.entries);
        for text in list.iter_mut().map(text_of) {
            *text = budget::clip(text, self.tokens);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::monitor::remedy;
    use crate::monitor::situation::{Conflict, Status};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn no_input_takes_an_assessment_over_its_budget(
            text in prop_oneof!["\\PC{0,300}", "['\"\\\\]{300}", "[a-z ]{300}", "[\u{1}-\u{8}]{300}"],
            count in 0..40usize,
            conflicting: bool,
            loops in 1..8u32,
        ) {
            let line = Line::new("U-100", &text);
            let lines = vec![line.clone(); count];
            let conflict = Conflict { sides: [line.clone(), line.clone()], both_hard: conflicting };
            let situation = Situation {
                id: "W-7k2m9x".into(),
                goal: line.text.clone(),
                subgoals: vec![Subgoal { text: line.text.clone(), status: Status::Active }; count],
                hard: lines.clone(),
                soft: lines.clone(),
                unknowns: vec![Unknown { line, blocking: true }; count],
                assumptions: lines.clone(),
                invalidated: lines.clone(),
                options: lines.clone(),
                confirmed: lines.clone(),
                questions: lines.clone(),
                conflicts: vec![conflict; count],
                ..Situation::default()
            };
            let indicators = situation.indicators();
            let impasse = Impasse::judge(&indicators);
            let advice = remedy::recommend(&impasse, &situation, loops);
            let whole = Assessment::new(&situation, &indicators, impasse, advice);
            let cut = Assessment { learnings: lines, ..whole }.within_budget();
            let json = serde_json::to_string(&cut).unwrap();
            for form in [json, render::report(&cut), render::memory_file(&cut)] {
                prop_assert!(budget::tokens(&form) <= MAX_TOKENS, "{form}");
            }
            prop_assert_eq!(cut.impasse.evidence.is_empty(), count == 0);
        }
    }
}
