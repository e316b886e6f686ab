//! A rough reading of a shell command: does it edit, run, search, look or wait?
//!
//! A wrong guess costs one piece of evidence, so any text is accepted and nothing is expanded.

use super::action::{Change, Kind, patch_changes};
use super::contains_any;

/// What a command line does.
#[derive(Debug)]
pub(super) struct Script {
    pub kind: Kind,
    pub changes: Vec<Change>,
    /// The commands in it that run something.
    pub work: Option<String>,
}

/// One command of a list or pipeline.
#[derive(Debug, Default)]
struct Simple {
    words: Vec<String>,
    /// The file that its standard output goes to.
    target: Option<String>,
    appends: bool,
    here_document: String,
    /// Whether it only filters the output of the command before.
    piped: bool,
}

const SET_UP: &[&str] = &[
    "cd", "export", "source", ".", "set", "unset", "echo", "printf", "true", "pushd", "popd",
    "done", "fi", "for", "exit",
];
const PREFIXES: &[&str] = &["sudo", "env", "time", "do", "then", "else", "if", "while", "until"];
const WAITS: &[&str] = &["sleep", "wait", "watch", "jobs", "ps", "pgrep", "sprag"];
const SEARCHES: &[&str] = &["grep", "egrep", "rg", "ag", "ack", "find", "fd", "which", "locate"];
const LOOKS: &[&str] = &[
    "cat", "sed", "awk", "head", "tail", "nl", "less", "ls", "tree", "wc", "pwd", "stat", "file",
    "diff", "jq", "git",
];
const FILE_CHORES: &[&str] = &["rm", "mkdir", "touch", "cp", "mv", "chmod", "ln"];
/// Subcommands that ask a service how something is going.
const STATUS_WORDS: &[&str] = &["status", "logs", "watch", "wait", "checks", "ps"];

pub(super) fn read(text: &str) -> Script {
    let (mut changes, mut work, mut kinds) = (Vec::new(), Vec::new(), Vec::new());
    for simple in split(text) {
        let changed = simple.changes();
        if !changed.is_empty() {
            changes.extend(changed);
        } else if let Some(kind) = simple.kind() {
            kinds.push(kind);
            if kind == Kind::Run {
                work.push([simple.words.join(" "), simple.here_document].join(" "));
            }
        }
    }
    if !changes.is_empty() {
        kinds.push(Kind::Edit);
    }
    let precedence = [Kind::Wait, Kind::Run, Kind::Edit, Kind::Look, Kind::Search];
    // `echo …; exit 1` has nothing but set-up in it, and still runs.
    let kind = precedence.into_iter().find(|kind| kinds.contains(kind)).unwrap_or(Kind::Run);
    let work = (!work.is_empty()).then(|| work.join("; ").trim().to_owned());
    Script { kind, changes, work }
}

impl Simple {
    /// The program's name and its arguments, past assignments and wrappers.
    fn invocation(&self) -> Option<(&str, &[String])> {
        let wrapper = |word: &String| word.contains('=') || PREFIXES.contains(&word.as_str());
        let at = self.words.iter().position(|word| !wrapper(word))?;
        let (program, arguments) = self.words[at..].split_first()?;
        Some((program.rsplit('/').next()?, arguments))
    }

    fn kind(&self) -> Option<Kind> {
        let (program, arguments) = self.invocation()?;
        let has = |test: &dyn Fn(&str) -> bool| arguments.iter().take(3).any(|word| test(word));
        let follows_log = ["tail", "cat"].contains(&program)
            && has(&|word| word == "-f" || word.ends_with(".log") || word.ends_with(".out"));
        let filters = LOOKS.contains(&program) || SEARCHES.contains(&program) || program == "tee";
        if SET_UP.contains(&program) || (self.piped && (filters || program == "xargs")) {
            None
        } else if WAITS.contains(&program)
            || follows_log
            || (program == "gh" && has(&|w| w == "run"))
        {
            Some(Kind::Wait)
        } else if SEARCHES.contains(&program) || (program == "git" && has(&|w| w == "grep")) {
            Some(Kind::Search)
        } else if program == "git" && has(&|w| ["push", "pull", "commit", "rebase"].contains(&w)) {
            Some(Kind::Run)
        } else if LOOKS.contains(&program)
            || FILE_CHORES.contains(&program)
            || has(&|w| w == "view")
        {
            Some(Kind::Look)
        } else if has(&|word| STATUS_WORDS.contains(&word)) {
            Some(Kind::Wait)
        } else {
            Some(Kind::Run)
        }
    }

    fn changes(&self) -> Vec<Change> {
        let Some((program, arguments)) = self.invocation() else { return Vec::new() };
        let last = arguments.last().map(String::as_str);
        let request = || format!("{} {}", arguments.join(" "), self.here_document);
        let written = |path: &str, new: String| {
            vec![Change { path: path.to_owned(), old: self.appends.then(String::new), new }]
        };
        let in_place = arguments.iter().any(|word| word.starts_with("-i") || word == "-pi");
        match (program, &self.target, arguments.first().map(String::as_str)) {
            ("apply_patch", ..) => patch_changes(&request()),
            ("cat", Some(path), None) => written(path, self.here_document.clone()),
            ("echo" | "printf", Some(path), _) => written(path, arguments.join(" ")),
            ("tee", _, Some(path)) if !self.piped => written(path, self.here_document.clone()),
            ("sed" | "perl", ..) if in_place => {
                let path = last.unwrap_or_default();
                let substituted = arguments.iter().find_map(|word| substitution(word, path));
                vec![substituted.unwrap_or_else(|| Change::opaque(last, &request()))]
            }
            ("patch", ..)
            | ("git", _, Some("apply" | "restore" | "checkout" | "stash" | "reset")) => {
                vec![Change::opaque(last, &request())]
            }
            (_, _, verb) if program.contains("edit") && verb != Some("view") => {
                vec![Change::opaque(None, &request())]
            }
            _ if rewrites_a_file(&request()) => vec![Change::opaque(None, &request())],
            _ => Vec::new(),
        }
    }
}

/// Reads `s/old/new/`, with any delimiter and address.
fn substitution(expression: &str, path: &str) -> Option<Change> {
    let rest = expression.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    let rest = rest.strip_prefix('s')?;
    let delimiter = rest.chars().next().filter(char::is_ascii_punctuation)?;
    let [_, old, new, _] = rest.split(delimiter).collect::<Vec<_>>()[..] else { return None };
    Some(Change { path: path.to_owned(), old: Some(old.to_owned()), new: new.to_owned() })
}

/// Whether an inline program replaces text and writes it back.
fn rewrites_a_file(program: &str) -> bool {
    contains_any(program, &[".replace(", "re.sub("])
        && contains_any(program, &[".write(", ".write_text(", "writeFileSync("])
}

fn split(text: &str) -> Vec<Simple> {
    let mut splitter = Splitter::default();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\'' | '"' => {
                while let Some(inner) = chars.next().filter(|inner| *inner != c) {
                    let escaped = chars.next_if(|_| c == '"' && inner == '\\');
                    splitter.word.push(escaped.unwrap_or(inner));
                }
            }
            '\\' => splitter.word.extend(chars.next().filter(|next| *next != '\n')),
            '#' if splitter.word.is_empty() => while chars.next_if(|c| *c != '\n').is_some() {},
            '>' => {
                let of_errors = splitter.word == "2";
                if of_errors {
                    splitter.word.clear();
                }
                splitter.end_word();
                splitter.current.appends |= chars.next_if_eq(&'>').is_some();
                let duplicates = chars.next_if_eq(&'&').is_some();
                splitter.role = if of_errors || duplicates { Role::Ignored } else { Role::Target };
            }
            '<' if chars.next_if_eq(&'<').is_some() => {
                splitter.end_word();
                chars.next_if_eq(&'-');
                splitter.role = Role::Delimiter;
            }
            '|' => splitter.end_command(chars.next_if_eq(&'|').is_none()),
            ';' | '&' | '(' | ')' => splitter.end_command(false),
            '\n' => {
                splitter.end_command(false);
                splitter.read_here_document(&mut chars);
            }
            ' ' | '\t' | '\r' => splitter.end_word(),
            _ => splitter.word.push(c),
        }
    }
    splitter.end_command(false);
    splitter.done
}

/// What the word being read is for.
#[derive(Default)]
enum Role {
    #[default]
    Argument,
    Target,
    Delimiter,
    Ignored,
}

#[derive(Default)]
struct Splitter {
    done: Vec<Simple>,
    current: Simple,
    word: String,
    role: Role,
    /// The command that awaits a here-document, and the line that ends it.
    awaited: Option<(usize, String)>,
}

impl Splitter {
    fn end_word(&mut self) {
        if self.word.is_empty() {
            return;
        }
        let word = std::mem::take(&mut self.word);
        match std::mem::take(&mut self.role) {
            Role::Argument => self.current.words.push(word),
            Role::Target if !word.starts_with("/dev/") => self.current.target = Some(word),
            Role::Delimiter => self.awaited = Some((self.done.len(), word)),
            Role::Target | Role::Ignored => {}
        }
    }

    fn end_command(&mut self, next_is_piped: bool) {
        self.end_word();
        let next = Simple { piped: next_is_piped, ..Simple::default() };
        self.done.push(std::mem::replace(&mut self.current, next));
    }

    fn read_here_document(&mut self, chars: &mut std::iter::Peekable<std::str::Chars>) {
        let Some((at, delimiter)) = self.awaited.take() else { return };
        let Some(command) = self.done.get_mut(at) else { return };
        while chars.peek().is_some() {
            let line: String = chars.by_ref().take_while(|c| *c != '\n').collect();
            if line.trim() == delimiter {
                break;
            }
            command.here_document.extend([&line, "\n"]);
        }
    }
}
