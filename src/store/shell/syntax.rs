//! A script's syntax tree, and the pieces of its words. Call these only inside
//! [`within_limits`](super::within_limits).

use std::borrow::Cow;

use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};

use self::ast::{
    CommandPrefixOrSuffixItem as Part, IoFileRedirectKind as RedirectKind,
    IoFileRedirectTarget as Target, IoRedirect, Program, SimpleCommand, Word,
};
use self::word::WordPieceWithSource;

pub use brush_parser::{ast, word};

/// How many levels of scripts within scripts, such as `$(...)`, a reader should follow.
pub const MAX_SCRIPT_DEPTH: usize = 8;
const MAX_TOKENS: usize = 10_000;

/// A redirection that writes a file.
pub struct FileOutput<'a> {
    pub file: &'a Word,
    pub appends: bool,
    pub is_stdout: bool,
}

/// `None` if the script is not valid, or has too many tokens.
pub fn parse(script: &str) -> Option<Program> {
    let options = ParserOptions::default();
    // The tokenizer never returns from a last line such as `cat <<''` unless that line is ended.
    // A backslash at the very end would escape a single line end.
    let script = format!("{script}\n\n");
    let tokens = uncached_tokenize_str(&script, &options.tokenizer_options()).ok()?;
    if tokens.len() > MAX_TOKENS || tokens.windows(2).any(is_outsize_descriptor) {
        return None;
    }
    parse_tokens(&tokens, &options).ok()
}

/// The parser would panic on the number in `99999999999>file`.
fn is_outsize_descriptor(pair: &[Token]) -> bool {
    let [Token::Word(word, first), Token::Operator(operator, second)] = pair else { return false };
    first.end.index == second.start.index
        && operator.starts_with(['<', '>'])
        && is_outsize_number(word)
}

fn is_outsize_number(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_digit())
        && text.parse::<i32>().is_err()
}

/// Whether a word has no quote, pattern or expansion, so that it need not be taken apart.
pub fn is_plain_word(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:,+@%".contains(&byte))
}

pub fn word_pieces(word: &str) -> Option<Vec<WordPieceWithSource>> {
    // The parser would panic on the number in `~99999999999999999999`.
    if let Some(rest) = word.strip_prefix('~')
        && rest
            .trim_start_matches(['+', '-'])
            .split(['/', ':', ';', '}'])
            .next()
            .is_some_and(is_outsize_number)
    {
        return None;
    }
    word::parse(word, &ParserOptions::default()).ok()
}

pub fn here_document_pieces(body: &str) -> Option<Vec<WordPieceWithSource>> {
    word::parse_heredoc(body, &ParserOptions::default()).ok()
}

/// The assignments, words and redirections of a command, in the order written.
pub fn parts(command: &SimpleCommand) -> Vec<Cow<'_, Part>> {
    let mut parts = Vec::new();
    if let Some(prefix) = &command.prefix {
        parts.extend(prefix.0.iter().map(Cow::Borrowed));
    }
    if let Some(name) = &command.word_or_name {
        parts.push(Cow::Owned(Part::Word(name.clone())));
    }
    if let Some(suffix) = &command.suffix {
        parts.extend(suffix.0.iter().map(Cow::Borrowed));
    }
    parts
}

/// `None` for a redirection that reads, or only joins two streams as `2>&1` does.
pub fn file_output(redirect: &IoRedirect) -> Option<FileOutput<'_>> {
    let is_descriptor = |word: &Word| word.value.bytes().all(|b| b.is_ascii_digit() || b == b'-');
    match redirect {
        IoRedirect::OutputAndError(file, appends) => {
            Some(FileOutput { file, appends: *appends, is_stdout: true })
        }
        IoRedirect::File(_, RedirectKind::Read | RedirectKind::DuplicateInput, _) => None,
        IoRedirect::File(_, _, Target::Duplicate(word)) if is_descriptor(word) => None,
        IoRedirect::File(descriptor, kind, Target::Filename(file) | Target::Duplicate(file)) => {
            Some(FileOutput {
                file,
                appends: matches!(kind, RedirectKind::Append),
                is_stdout: matches!(descriptor, None | Some(1)),
            })
        }
        _ => None,
    }
}
