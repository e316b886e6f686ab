//! The simple commands of a script, each with what decides whether it runs and where its words are.

use std::ops::Range;
use std::time::Duration;

use super::commands::unquoted;
use super::syntax::ast::{self, AndOr, CommandPrefixOrSuffixItem as Part, CompoundCommand};
use super::{syntax, within_limits};

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Command(Command),
    /// A subshell's `cd` and `set` hold until its end.
    SubshellStart,
    SubshellEnd,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Command {
    /// Any assignments, the program, and its arguments.
    pub words: Vec<Word>,
    pub link: Link,
    pub place: Place,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    /// Without its quotes, and with nothing expanded.
    pub text: String,
    /// Its bytes in the script, quotes included.
    pub span: Option<Range<usize>>,
}

/// What joins a command to the one before it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Link {
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Place {
    /// In a branch, a loop or a function, so that it may never run.
    pub is_optional: bool,
    pub is_in_loop: bool,
    /// In the condition of an `if`.
    pub is_condition: bool,
    /// Its standard output goes to a pipe or a file.
    pub is_captured: bool,
}

/// `None` if the script is not valid shell, is too large, or cannot be read before the deadline.
/// The commands inside `$(...)` are left out.
pub fn outline(script: &str, deadline: Duration) -> Option<Vec<Item>> {
    within_limits(script, deadline, |script| {
        let starts = script.char_indices().map(|(at, _)| at).chain([script.len()]).collect();
        let mut reader = Reader { script, starts, items: Vec::new(), link: Link::Sequence };
        for list in &syntax::parse(script)?.complete_commands {
            reader.link = Link::Sequence;
            reader.list(list, Place::default());
        }
        Some(reader.items)
    })?
}

struct Reader<'a> {
    script: &'a str,
    /// The byte at which each character starts, since the parser counts characters.
    starts: Vec<usize>,
    items: Vec<Item>,
    /// The link of the next command.
    link: Link,
}

impl Reader<'_> {
    fn list(&mut self, list: &ast::CompoundList, place: Place) {
        for ast::CompoundListItem(chain, _) in &list.0 {
            self.pipeline(&chain.first, place);
            for next in &chain.additional {
                match next {
                    AndOr::And(pipeline) => {
                        self.link = Link::And;
                        self.pipeline(pipeline, place);
                    }
                    AndOr::Or(pipeline) => {
                        self.link = Link::Or;
                        self.pipeline(pipeline, Place { is_optional: true, ..place });
                    }
                }
            }
        }
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, place: Place) {
        for (position, command) in pipeline.seq.iter().enumerate() {
            if position > 0 {
                self.link = Link::Pipe;
            }
            let is_piped = position + 1 < pipeline.seq.len();
            let is_captured = place.is_captured || is_piped || writes_file(command);
            let place = Place { is_captured, ..place };
            match command {
                ast::Command::Simple(simple) => self.simple(simple, place),
                ast::Command::Compound(compound, _) => self.compound(compound, place),
                ast::Command::Function(function) => {
                    self.compound(&function.body.0, Place { is_optional: true, ..place });
                }
                ast::Command::ExtendedTest(..) => {}
            }
            self.link = Link::Sequence;
        }
    }

    fn compound(&mut self, compound: &CompoundCommand, place: Place) {
        let branch = Place { is_optional: true, ..place };
        let round = Place { is_in_loop: true, ..branch };
        match compound {
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => {}
            CompoundCommand::BraceGroup(group) => self.list(&group.list, place),
            CompoundCommand::Subshell(subshell) => {
                self.items.push(Item::SubshellStart);
                self.list(&subshell.list, place);
                self.items.push(Item::SubshellEnd);
            }
            CompoundCommand::ArithmeticForClause(clause) => self.list(&clause.body.list, round),
            CompoundCommand::ForClause(clause) => self.list(&clause.body.list, round),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0, round);
                self.list(&clause.1.list, round);
            }
            CompoundCommand::CaseClause(clause) => {
                for list in clause.cases.iter().flat_map(|case| &case.cmd) {
                    self.list(list, branch);
                }
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition, Place { is_condition: true, ..place });
                self.list(&clause.then, branch);
                for other in clause.elses.iter().flatten() {
                    if let Some(condition) = &other.condition {
                        self.list(condition, Place { is_condition: true, ..branch });
                    }
                    self.list(&other.body, branch);
                }
            }
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, place: Place) {
        let mut words = Vec::new();
        for part in syntax::parts(simple) {
            if let Part::Word(word) | Part::AssignmentWord(_, word) = &*part {
                words.push(self.word(word));
            }
        }
        self.items.push(Item::Command(Command { words, link: self.link, place }));
    }

    fn word(&self, word: &ast::Word) -> Word {
        let raw = &word.value;
        let pieces = if syntax::is_plain_word(raw) { None } else { syntax::word_pieces(raw) };
        let text = pieces.map_or_else(|| raw.clone(), |pieces| unquoted(raw, &pieces));
        Word { text, span: self.span(word) }
    }

    /// The parser's place for a word may take in the space around it, and is checked against the
    /// script so that no edit lands in the wrong place.
    fn span(&self, word: &ast::Word) -> Option<Range<usize>> {
        let location = word.loc.as_ref()?;
        let start = *self.starts.get(location.start.index)?;
        let end = self.starts.get(location.end.index).copied().unwrap_or(self.script.len());
        let start = start + self.script.get(start..end)?.find(&word.value)?;
        Some(start..start + word.value.len())
    }
}

fn writes_file(command: &ast::Command) -> bool {
    let is_output = |redirect: &ast::IoRedirect| {
        syntax::file_output(redirect).is_some_and(|output| output.is_stdout)
    };
    match command {
        ast::Command::Simple(simple) => syntax::parts(simple)
            .iter()
            .any(|part| matches!(&**part, Part::IoRedirect(redirect) if is_output(redirect))),
        ast::Command::Compound(_, Some(redirects)) => redirects.0.iter().any(is_output),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_has_its_link_and_each_word_its_place() {
        let script = "é 'a b' && (A=1 c | d) || e\nfor x in y; do  f; done";
        let mut seen = Vec::new();
        for item in outline(script, Duration::from_secs(20)).unwrap() {
            let Item::Command(Command { words, link, place }) = item else { continue };
            let raw: Vec<&str> =
                words.into_iter().map(|word| &script[word.span.unwrap()]).collect();
            seen.push((raw.join(","), link, place.is_optional, place.is_in_loop));
        }
        let expected = [
            ("é,'a b'".to_owned(), Link::Sequence, false, false),
            ("A=1,c".to_owned(), Link::And, false, false),
            ("d".to_owned(), Link::Pipe, false, false),
            ("e".to_owned(), Link::Or, true, false),
            ("f".to_owned(), Link::Sequence, true, true),
        ];
        assert_eq!(seen, expected);
    }
}
