//! The sprag commands that are kept for a person. The commands check this too, but they go by
//! variables that a shell line can take away.

use super::Guard;
use super::attempt::Invocation;
use crate::error::{Code, Error, Result};
use crate::store::text;

/// Commands that answer a person and an agent alike.
const READERS: [&str; 9] =
    ["show", "list", "ready", "prime", "graph", "export", "inbox", "completions", "help"];

impl Guard<'_> {
    pub(super) fn command(&self, run: &Invocation) -> Result<()> {
        let has = |names: &[&str]| run.options.iter().any(|option| names.contains(&&**option));
        let operands: Vec<&str> = run.operands.iter().map(String::as_str).collect();
        let action = match operands[..] {
            _ if has(&["--help", "-h", "--version", "-V"]) => return Ok(()),
            ["approve", ..] if !self.may_approve() => "approve",
            ["waive", ..] => "waive a criterion",
            ["pause", length] if length != "off" => "pause the guard",
            ["grant", length, ..] if length != "off" => "grant approvals",
            ["config", _, _, ..] => "change sprag's settings",
            ["init", ..] if has(&["--undo"]) => "take sprag's hooks away",
            ["hook", ..] => {
                return Err(Error::refused(Code::PersonOnly, "only the client sends hook events")
                    .hint("run `sprag doctor` to see whether the hooks are live"));
            }
            [verb, ..] if run.is_disguised && !READERS.contains(&verb) => {
                let message = "this command hides from sprag that an agent runs it";
                return Err(Error::refused(Code::PersonOnly, message)
                    .hint(format!("run `sprag {verb}` with the environment as it is")));
            }
            _ => return Ok(()),
        };
        let mut words: Vec<String> = operands.iter().map(|word| text::shell_quote(word)).collect();
        match operands[0] {
            "waive" => words = words.into_iter().take(3).chain(["--reason R".into()]).collect(),
            "init" => words.push("--undo".into()),
            _ => {}
        }
        self.project.require_person(action, &text::clip(&format!("sprag {}", words.join(" ")), 300))
    }
}
