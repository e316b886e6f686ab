//! `command`: a workflow's own command exits as it should.

use std::time::Duration;

use super::CriterionFile;
use super::evidence::{Site, current, with_evidence};
use crate::cycle::criterion::{Check, Recheck};
use crate::cycle::gate::Verdict;
use crate::cycle::inspection::Inspection;
use crate::cycle::runs::Invocation;
use crate::cycle::template::Holes;
use crate::cycle::workflow::Node;
use crate::error::Result;
use crate::store::text;

#[derive(Debug)]
pub struct Command {
    command: String,
    exit_code: i32,
    timeout: Option<Duration>,
}

pub fn read(file: &CriterionFile) -> Option<Command> {
    let (exit_code, timeout) = (file.exit_code.unwrap_or(0), file.timeout.map(|length| length.0));
    Some(Command { command: file.command.clone()?, exit_code, timeout })
}

impl Check for Command {
    fn default_name(&self) -> String {
        format!("command {}", text::prefix(&self.command, 30))
    }

    fn judge(&self, look: &Inspection<'_>, _node: &Node, line: usize) -> Result<Verdict> {
        let Self { command, exit_code, timeout } = self;
        let holes = Holes::of(look.item);
        let command = holes.fill_command(command);
        let invocation = Invocation {
            // Its script may read the item from the environment, so no other item's run counts.
            key: holes.bind(&command),
            command,
            env: holes.environment(),
            timeout: timeout.unwrap_or(look.workspace.config.timeout.0),
            junit: None,
            queues: false,
        };
        let site = Site { path: look.workflow.path.clone(), line };
        with_evidence(look, |commands| {
            Ok(match current(look, &invocation, commands)? {
                Some(record) if record.exit == Some(*exit_code) => {
                    Verdict::met(format!("`{}` exits {exit_code}", invocation.command))
                }
                record => site.refusal(&invocation.command, record.as_ref(), |code| {
                    format!("exits {code}, and must exit {exit_code}")
                }),
            })
        })
    }

    fn stands(&self) -> bool {
        false
    }

    fn recheck(&self) -> Recheck {
        if self.exit_code == 0 { Recheck::Rerun } else { Recheck::Attest }
    }

    fn claim(&self, _look: &Inspection<'_>) -> Result<String, String> {
        Ok(format!("`{}` exited {}", self.command, self.exit_code))
    }

    fn runs_command(&self) -> bool {
        true
    }
}
