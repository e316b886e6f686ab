//! Follows one agent's steps and raises an alarm once for each impasse.
//!
//! Its state has a fixed upper size, so the ten-thousandth step costs what the hundredth did.

use serde::{Deserialize, Serialize};

use super::fact::{Fact, Outcome};
use super::seen::Seen;
use super::{Step, patterns};
use crate::monitor::signal::{ImpasseType, Indicator};
use crate::monitor::verdict::Impasse;

/// Steps in which patterns are looked for.
const WINDOW: usize = 30;

/// An impasse, at the step that made it sure.
#[derive(Debug, Clone, Serialize)]
pub struct Alarm {
    pub step: u64,
    #[serde(flatten)]
    pub impasse: Impasse,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Detector {
    steps: u64,
    window: Vec<Fact>,
    seen: Seen,
    after_wait: bool,
    /// The step at which a failing command last came to pass, and that command.
    mended: Option<(u64, String)>,
    /// The impasse that has been announced and is not over.
    announced: ImpasseType,
    /// Whether the last step showed no sign at all.
    calm: bool,
}

impl Detector {
    /// Takes the next step.
    pub fn observe(&mut self, step: &Step) -> Option<Alarm> {
        if step.prompted {
            self.start_afresh();
        }
        self.steps += 1;
        let fact = Fact::of(self.steps, step, self.after_wait, &mut self.seen);
        self.after_wait = super::action::pauses(step);
        let fact = fact?;
        let before = self.window.iter().rfind(|earlier| earlier.call == fact.call);
        if fact.outcome == Outcome::Passed && before.is_some_and(|f| f.failure().is_some()) {
            self.mended = Some((fact.step, fact.label.clone()));
        }
        self.window.push(fact);
        self.window.drain(..self.window.len().saturating_sub(WINDOW));
        self.announce()
    }

    /// Forgets the steps so far, as when the work has moved on or a person has spoken.
    pub fn start_afresh(&mut self) {
        *self = Self { steps: self.steps, mended: self.mended.take(), ..Self::default() };
    }

    /// The signs that show now, however faint.
    pub fn indicators(&self) -> Vec<Indicator> {
        let since = self.mended.as_ref().map_or(0, |(step, _)| *step);
        let recent = &self.window[self.window.partition_point(|fact| fact.step < since)..];
        patterns::find(&self.window, recent)
    }

    /// The step at which a failing command last came to pass, and that command.
    pub fn mended(&self) -> Option<(u64, &str)> {
        self.mended.as_ref().map(|(step, command)| (*step, command.as_str()))
    }

    /// Whether any recent step changed a file.
    pub fn has_edited(&self) -> bool {
        self.window.iter().any(Fact::changed)
    }

    fn announce(&mut self) -> Option<Alarm> {
        let indicators = self.indicators();
        let impasse = Impasse::judge(&indicators);
        // While its signs only fade, or lapse for one step, a new rise is the same impasse.
        let calm = !indicators.iter().any(Indicator::counts);
        if std::mem::replace(&mut self.calm, calm) && calm {
            self.announced = ImpasseType::None;
        }
        if impasse.kind <= self.announced {
            return None;
        }
        self.announced = impasse.kind;
        Some(Alarm { step: self.steps, impasse })
    }
}
