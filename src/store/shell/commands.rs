//! The simple commands of a script in the order written, whether or not each would run.

use std::time::Duration;

use super::syntax::ast::{
    self, CommandPrefixOrSuffixItem as Part, CompoundCommand, CompoundList,
    IoFileRedirectKind as RedirectKind, IoFileRedirectTarget as Target, IoRedirect,
};
use super::syntax::word::{WordPiece, WordPieceWithSource};
use super::syntax::{self, MAX_SCRIPT_DEPTH};
use super::within_limits;

/// One simple command. Its words have lost their quotes, and nothing in them is expanded.
#[derive(Debug, Default, PartialEq)]
pub struct Command {
    /// Any assignments, the program, and its arguments.
    pub words: Vec<String>,
    /// The text of its here-document or here-string.
    pub input_text: String,
    pub input_file: Option<String>,
    /// The file that its standard output goes to.
    pub output_file: Option<String>,
    pub appends: bool,
    /// Whether it reads the output of the command before it.
    pub is_piped: bool,
}

/// `None` if the script is not valid shell, is too large, or cannot be read before the deadline.
pub fn commands(script: &str, deadline: Duration) -> Option<Vec<Command>> {
    within_limits(script, deadline, |script| {
        let mut collector = Collector::default();
        collector.program(&syntax::parse(script)?);
        Some(collector.commands)
    })?
}

#[derive(Default)]
struct Collector {
    commands: Vec<Command>,
    /// How many substitutions the current command is inside.
    depth: usize,
}

impl Collector {
    fn program(&mut self, program: &ast::Program) {
        for list in &program.complete_commands {
            self.list(list);
        }
    }

    fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            for (_, pipeline) in item.0.iter() {
                for (position, command) in pipeline.seq.iter().enumerate() {
                    self.command(command, position > 0);
                }
            }
        }
    }

    fn command(&mut self, command: &ast::Command, is_piped: bool) {
        match command {
            ast::Command::Simple(simple) => self.simple(simple, is_piped),
            ast::Command::Compound(compound, _) => self.compound(compound),
            ast::Command::Function(function) => self.compound(&function.body.0),
            ast::Command::ExtendedTest(..) => {}
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::Arithmetic(_) => {}
            CompoundCommand::ArithmeticForClause(clause) => self.list(&clause.body.list),
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list),
            CompoundCommand::Coprocess(coprocess) => self.command(&coprocess.body, false),
            CompoundCommand::ForClause(clause) => {
                // The values are read only for the commands in their substitutions.
                for value in clause.values.iter().flatten() {
                    self.word(value);
                }
                self.list(&clause.body.list);
            }
            CompoundCommand::CaseClause(clause) => {
                for list in clause.cases.iter().flat_map(|case| &case.cmd) {
                    self.list(list);
                }
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition);
                self.list(&clause.then);
                for other in clause.elses.iter().flatten() {
                    if let Some(condition) = &other.condition {
                        self.list(condition);
                    }
                    self.list(&other.body);
                }
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0);
                self.list(&clause.1.list);
            }
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, is_piped: bool) {
        // The commands inside its words are collected first, and belong after it.
        let position = self.commands.len();
        let mut command = Command { is_piped, ..Command::default() };
        for part in syntax::parts(simple) {
            match &*part {
                Part::Word(word) | Part::AssignmentWord(_, word) => {
                    command.words.push(self.word(word));
                }
                Part::IoRedirect(redirect) => self.redirect(redirect, &mut command),
                Part::ProcessSubstitution(_, subshell) => self.list(&subshell.list),
            }
        }
        self.commands.insert(position, command);
    }

    fn redirect(&mut self, redirect: &IoRedirect, command: &mut Command) {
        match redirect {
            IoRedirect::HereDocument(_, here) => command.input_text = here.doc.value.clone(),
            IoRedirect::HereString(_, word) => command.input_text = self.word(word) + "\n",
            IoRedirect::File(_, RedirectKind::Read, Target::Filename(file)) => {
                command.input_file = Some(self.word(file));
            }
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => {
                self.list(&subshell.list);
            }
            _ => {
                if let Some(output) = syntax::file_output(redirect)
                    && output.is_stdout
                {
                    command.output_file = Some(self.word(output.file));
                    command.appends = output.appends;
                }
            }
        }
    }

    /// The word without its quotes. The commands of an unquoted `$(...)` are collected on the way.
    fn word(&mut self, word: &ast::Word) -> String {
        let raw = &word.value;
        if syntax::is_plain_word(raw) {
            return raw.clone();
        }
        let Some(pieces) = syntax::word_pieces(raw) else { return raw.clone() };
        for piece in &pieces {
            if let WordPiece::CommandSubstitution(script) = &piece.piece
                && self.depth < MAX_SCRIPT_DEPTH
                && let Some(program) = syntax::parse(script)
            {
                self.depth += 1;
                self.program(&program);
                self.depth -= 1;
            }
        }
        unquoted(raw, &pieces)
    }
}

pub(super) fn unquoted(raw: &str, pieces: &[WordPieceWithSource]) -> String {
    let mut text = String::new();
    for WordPieceWithSource { piece, start_index, end_index } in pieces {
        match piece {
            WordPiece::Text(plain)
            | WordPiece::SingleQuotedText(plain)
            | WordPiece::AnsiCQuotedText(plain) => text += plain,
            WordPiece::EscapeSequence(escape) => text += escape.get(1..).unwrap_or_default(),
            WordPiece::DoubleQuotedSequence(inner)
            | WordPiece::GettextDoubleQuotedSequence(inner) => text += &unquoted(raw, inner),
            _ => text += raw.get(*start_index..*end_index).unwrap_or_default(),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEADLINE: Duration = Duration::from_secs(20);

    /// The words of each command, with commas between words and `;` or `|` before a command.
    fn listed(script: &str) -> Option<String> {
        let mut listed = String::new();
        for command in commands(script, DEADLINE)? {
            listed += if command.is_piped { "|" } else { ";" };
            listed += &command.words.join(",");
        }
        Some(listed)
    }

    #[test]
    fn every_command_is_listed_in_the_order_written() {
        for (script, expected) in [
            ("", ""),
            ("a 1 && b || c | d & e # f", ";a,1;b;c|d;e"),
            (r#"A=1 a 'b c' "é $E \"" f\ g ~/*"#, r#";A=1,a,b c,é $E ",f g,~/*"#),
            ("if a; then b; elif c; then d; else e; fi", ";a;b;c;d;e"),
            ("for x in $(a); do b; done; until c; do (d); done", ";a;b;c;d"),
            ("f() { a; }; case x in y) b;; esac; [[ c ]]", ";a;b"),
            ("a $(b | c) \"$(d)\" <(e)", ";a,$(b | c),$(d);b|c;e"),
            ("a ~99999999999999999999 99999999999 >b", ";a,~99999999999999999999,99999999999"),
            ("a <<'' ", ";a"),
            ("a <<'' \\", ";a"),
            ("a <<EOF\nb; c\nEOF\nd", ";a;d"),
        ] {
            assert_eq!(listed(script).as_deref(), Some(expected), "{script}");
        }
    }

    #[test]
    fn redirections_are_told_apart() {
        let writing = |file: &str, appends| Command {
            output_file: Some(file.into()),
            appends,
            ..Command::default()
        };
        let reading = |text: &str| Command { input_text: text.into(), ..Command::default() };
        for (script, expected) in [
            ("> 'a b' 2>> c", writing("a b", false)),
            (">> a 2>&1", writing("a", true)),
            ("&> a", writing("a", false)),
            (">&2", Command::default()),
            ("< a", Command { input_file: Some("a".into()), ..Command::default() }),
            ("<<'E'\n$a\nE\n", reading("$a\n")),
            ("<<< 'a b'", reading("a b\n")),
        ] {
            assert_eq!(commands(script, DEADLINE), Some(vec![expected]), "{script}");
        }
    }

    #[test]
    fn an_invalid_or_outsize_script_is_not_read() {
        for script in [
            "echo 'never closed".to_owned(),
            "if a; then".to_owned(),
            "a 99999999999>b".to_owned(),
            "a ".repeat(10_001),
            "a".repeat(2 << 20),
            "$(".repeat(100_000),
            "(".repeat(100_000),
        ] {
            assert_eq!(listed(&script), None, "{script:.20}");
        }
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        let script = format!("{}a{}", "{ ".repeat(3_000), "; }".repeat(3_000));
        assert_eq!(listed(&script).as_deref(), Some(";a"));
    }
}
