//! One thing that sprag puts in one of a client's files: how it goes in, and how it comes out.

use serde_json::{Value, json};

use super::block::{COMMENT, MARKDOWN};
use super::client::Client;
use super::json::{Settings, Step};
use crate::error::Problem;
use crate::store::repo::Repo;
use crate::store::text;

/// In a file that is wholly sprag's. Without it the file is the user's.
pub(super) const MARK: &str = "# Written by `sprag init`. Delete this line to keep your own edits.";
const INSTRUCTIONS: &str = include_str!("../../../assets/agents/instructions.md");
/// Codex passes a server none of the user's variables unless asked, and waits only a minute.
const CODEX_SERVER: &str = r#"[mcp_servers.sprag]
command = "sprag"
args = ["mcp"]
env_vars = ["SPRAG_ACTOR"]
tool_timeout_sec = 300
"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Hooks,
    Mcp,
    Instructions,
    Subagents,
    Skills,
}

#[derive(Debug)]
pub(super) enum Form {
    Whole(String),
    Instructions,
    Hooks(Client),
    McpJson,
    McpToml,
    /// Lets Gemini read the documents of a local set-up, though git ignores them.
    Unignore,
}

#[derive(Debug)]
pub struct Piece {
    pub path: String,
    pub layer: Layer,
    /// The file is one person's, and is never committed.
    pub is_private: bool,
    pub(super) form: Form,
}

impl Piece {
    pub(super) fn new(path: &str, layer: Layer, form: Form) -> Self {
        Self { path: path.to_owned(), layer, is_private: false, form }
    }

    pub(super) fn instructions(path: &str) -> Self {
        Self::new(path, Layer::Instructions, Form::Instructions)
    }

    /// Why sprag may not write the file, if it may not.
    pub fn obstacle(&self, repo: &Repo, is_local: bool) -> Option<&'static str> {
        if repo.contained(&self.path).is_err() {
            return Some("links out of the repository");
        }
        ((is_local || self.is_private) && super::is_tracked(repo, &self.path))
            .then_some("is tracked")
    }

    /// Whether the file holds all of the piece, as this version writes it.
    pub fn is_current(&self, repo: &Repo) -> Result<bool, Problem> {
        let source = repo.read(&self.path)?.unwrap_or_default();
        Ok(self.added_to(&source)? == source)
    }

    /// Whether the file holds any of the piece.
    pub fn has_trace(&self, repo: &Repo) -> bool {
        let source = repo.read(&self.path).ok().flatten().unwrap_or_default();
        match self.form {
            Form::Hooks(_) => source.contains("sprag hook"),
            _ => self.taken_from(&source).is_ok_and(|rest| rest != source),
        }
    }

    /// A hook or a server that the user has wired in their own way is left as it is.
    pub(super) fn added_to(&self, source: &str) -> Result<String, Problem> {
        let path = self.path.as_str();
        match &self.form {
            Form::Whole(text) if source.is_empty() || source.contains(MARK) => {
                Ok(text.replace("\r\n", "\n").replace('\n', text::newline_of(source)))
            }
            Form::Whole(_) => Ok(source.to_owned()),
            Form::Instructions => MARKDOWN.put(path, source, INSTRUCTIONS),
            Form::Unignore => COMMENT.put(path, source, &format!("!/{}", super::local::FOLDER)),
            Form::Hooks(client) => {
                let mut settings = Settings::parse(path, source)?;
                for event in client.events() {
                    if sprag_commands(&settings.value, event).next().is_none() {
                        settings.push(&["hooks"], event, client.hook_entry(event))?;
                    }
                }
                Ok(settings.text())
            }
            Form::McpJson => {
                let mut settings = Settings::parse(path, source)?;
                if settings.get(&["mcpServers", "sprag"]).is_none() {
                    let server = json!({"command": "sprag", "args": ["mcp"]});
                    settings.insert(&["mcpServers"], "sprag", server)?;
                }
                Ok(settings.text())
            }
            Form::McpToml => {
                let config = parse_toml(path, source)?;
                let server = config.get("mcp_servers").and_then(|servers| servers.get("sprag"));
                if server.is_some() {
                    return Ok(source.to_owned());
                }
                let added = COMMENT.put(path, source, CODEX_SERVER)?;
                parse_toml(path, &added).map(drop).map_err(|_| {
                    let line = text::line_at(source, source.find("mcp_servers").unwrap_or(0));
                    let message = "write `mcp_servers` as `[mcp_servers.NAME]` tables";
                    Problem::unreadable(path, line, message)
                })?;
                Ok(added)
            }
        }
    }

    /// Empty if nothing else is in the file.
    pub(super) fn taken_from(&self, source: &str) -> Result<String, Problem> {
        let path = self.path.as_str();
        match &self.form {
            _ if !source.contains("sprag") => Ok(source.to_owned()),
            Form::Whole(_) => Ok(if source.contains(MARK) { "" } else { source }.to_owned()),
            Form::Instructions => MARKDOWN.take(path, source),
            Form::Hooks(client) => {
                let mut settings = Settings::parse(path, source)?;
                while let Some((event, group, handler)) = own_hook(&settings.value, *client) {
                    let mut steps = vec![Step::Key("hooks"), Step::Key(&event), Step::Index(group)];
                    steps.extend(
                        handler.iter().flat_map(|at| [Step::Key("hooks"), Step::Index(*at)]),
                    );
                    settings.remove(&steps)?;
                }
                Ok(settings.text())
            }
            Form::McpJson => {
                let mut settings = Settings::parse(path, source)?;
                settings.remove(&[Step::Key("mcpServers"), Step::Key("sprag")])?;
                Ok(settings.text())
            }
            Form::McpToml | Form::Unignore => COMMENT.take(path, source),
        }
    }
}

/// A JSON settings file, which may have comments, as a value.
pub fn parse_json(path: &str, source: &str) -> Result<Value, Problem> {
    Settings::parse(path, source).map(|settings| settings.value)
}

pub fn parse_toml<'a>(
    path: &str,
    source: &'a str,
) -> Result<toml_edit::Document<&'a str>, Problem> {
    toml_edit::Document::parse(source).map_err(|fault| {
        let line = text::line_at(source, fault.span().map_or(0, |span| span.start));
        Problem::unreadable(path, line, format!("is not valid TOML: {}", fault.message()))
    })
}

/// The commands that call sprag on an event.
pub fn sprag_commands<'a>(
    settings: &'a Value,
    event: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let handlers = elements(&settings["hooks"][event]).flat_map(|group| elements(&group["hooks"]));
    handlers.filter_map(|handler| handler["command"].as_str()).filter(|c| c.contains("sprag hook"))
}

/// The event and group of a hook that sprag wrote, and its place if it shares the group.
fn own_hook(settings: &Value, client: Client) -> Option<(String, usize, Option<usize>)> {
    let command = client.hook_command();
    settings["hooks"].as_object()?.iter().find_map(|(event, groups)| {
        elements(groups).enumerate().find_map(|(index, group)| {
            let at =
                elements(&group["hooks"]).position(|handler| handler["command"] == *command)?;
            Some((event.clone(), index, (elements(&group["hooks"]).len() > 1).then_some(at)))
        })
    })
}

fn elements(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}
