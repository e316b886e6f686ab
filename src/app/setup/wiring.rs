//! The agent clients, and the files that each one reads.

use serde::Serialize;
use serde_json::{Value, json};

use super::piece::{Form, Layer, MARK, Piece};
use crate::error::Result;
use crate::store::repo::Repo;
use crate::work::fields;

/// Assets by name. The first line of each is its description.
macro_rules! assets {
    ($folder:literal: $($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../assets/agents/", $folder, "/", $name, ".md")))),*]
    };
}

const SUBAGENTS: [(&str, &str); 5] =
    assets!("subagents": "investigation", "monitor", "clarification", "research", "analysis");
const SKILLS: [(&str, &str); 5] =
    assets!("skills": "enter-node", "exit-node", "close", "brain-deposit", "brain-status");
const HOOK_SECONDS: u32 = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Claude,
    Codex,
    Gemini,
}

impl Client {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub fn from_argument(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|one| one.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| fields::unknown("agent", text, &Self::ALL.map(Self::name)))
    }

    /// The clients that have any of sprag's pieces in this worktree.
    pub fn wired(repo: &Repo) -> Vec<Self> {
        let is_wired = |client: &Self| {
            let mut pieces = client.pieces(repo, false).into_iter();
            pieces.any(|piece| piece.layer != Layer::Instructions && piece.has_trace(repo))
        };
        Self::ALL.into_iter().filter(is_wired).collect()
    }

    pub fn events(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[
                "SessionStart",
                "UserPromptSubmit",
                "PreToolUse",
                "PostToolUse",
                "PostToolUseFailure",
                "PostToolBatch",
                "SubagentStart",
                "SubagentStop",
                "Stop",
                "SessionEnd",
            ],
            Self::Codex => &[
                "SessionStart",
                "UserPromptSubmit",
                "PreToolUse",
                "PostToolUse",
                "SubagentStart",
                "SubagentStop",
                "Stop",
                "SessionEnd",
            ],
            Self::Gemini => &[
                "SessionStart",
                "BeforeAgent",
                "BeforeTool",
                "AfterTool",
                "AfterAgent",
                "SessionEnd",
            ],
        }
    }

    /// Silent and successful where sprag is absent or fails, since Gemini blocks on any failure.
    pub fn hook_command(self) -> String {
        format!("command -v sprag >/dev/null && sprag hook {} || true", self.name())
    }

    pub(super) fn hook_entry(self, event: &str) -> Value {
        let mut hook = json!({"type": "command", "command": self.hook_command()});
        // The clients have a short limit of their own for the end of a session.
        if event != "SessionEnd" {
            hook["timeout"] = (HOOK_SECONDS * if self == Self::Gemini { 1000 } else { 1 }).into();
        }
        json!({"hooks": [hook]})
    }

    /// What the client needs. A local set-up has no instructions: the session's first hook gives them.
    pub fn pieces(self, repo: &Repo, is_local: bool) -> Vec<Piece> {
        let hooks = |path: &str| Piece::new(path, Layer::Hooks, Form::Hooks(self));
        let mut pieces = match self {
            // Started in a subfolder, Claude reads only the second. It runs a repeated hook once.
            Self::Claude => vec![
                Piece { is_private: true, ..hooks(".claude/settings.local.json") },
                Piece::new(".mcp.json", Layer::Mcp, Form::McpJson),
            ],
            Self::Codex => vec![
                hooks(".codex/hooks.json"),
                Piece::new(".codex/config.toml", Layer::Mcp, Form::McpToml),
            ],
            Self::Gemini => vec![
                hooks(".gemini/settings.json"),
                Piece::new(".gemini/settings.json", Layer::Mcp, Form::McpJson),
            ],
        };
        if self == Self::Claude && !is_local {
            pieces.insert(0, hooks(".claude/settings.json"));
        }
        if self == Self::Gemini && is_local {
            pieces.push(Piece::new(".geminiignore", Layer::Instructions, Form::Unignore));
        }
        pieces.extend((!is_local).then(|| Piece::instructions(self.instructions_in(repo))));
        pieces.extend(SUBAGENTS.map(|(name, text)| self.subagent(name, text)));
        pieces.extend(SKILLS.map(|(name, text)| {
            let path = format!(".{}/skills/sprag-{name}/SKILL.md", self.name());
            Piece::new(&path, Layer::Skills, Form::Whole(markdown(name, text)))
        }));
        pieces
    }

    pub(super) fn instruction_files(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
            Self::Codex => &["AGENTS.md"],
            Self::Gemini => &["GEMINI.md"],
        }
    }

    /// Claude reads AGENTS.md only where there is no CLAUDE.md, so a new one would hide it.
    pub(super) fn instructions_in(self, repo: &Repo) -> &'static str {
        let files = self.instruction_files();
        let path = files.iter().find(|path| repo.exists(path)).unwrap_or(&files[0]);
        let text = repo.read(path).ok().flatten().unwrap_or_default();
        if text.lines().any(|line| line.trim() == "@AGENTS.md") { "AGENTS.md" } else { path }
    }

    fn subagent(self, name: &str, text: &str) -> Piece {
        let (extension, text) = match self {
            Self::Codex => ("toml", toml(name, text)),
            Self::Claude | Self::Gemini => ("md", markdown(name, text)),
        };
        let path = format!(".{}/agents/sprag-{name}.{extension}", self.name());
        Piece::new(&path, Layer::Subagents, Form::Whole(text))
    }

    /// What a person must do before the client runs the project's hooks.
    pub fn consent(self) -> &'static str {
        match self {
            Self::Claude => "start a new session, and accept the `sprag` MCP server when asked",
            Self::Codex => {
                "trust this folder, then each sprag hook in `/hooks`; until then Codex skips them without a word"
            }
            Self::Gemini => {
                "trust this folder and its subagents, and start Gemini at the root; in a subfolder it runs no project hook"
            }
        }
    }

    /// How to get the hooks or the server without a file in the repository.
    pub fn by_hand(self, layer: Layer) -> String {
        let name = self.name();
        match (layer, self) {
            (Layer::Mcp, Self::Gemini) => {
                "for the MCP tools run `gemini mcp add --scope user sprag sprag mcp`".into()
            }
            (Layer::Mcp, _) => format!("for the MCP tools run `{name} mcp add sprag -- sprag mcp`"),
            _ => format!(
                "for the guard, run `{}` on {} in ~/{}",
                self.hook_command(),
                self.events().join(", "),
                self.user_hooks()
            ),
        }
    }

    /// The file under the user's home whose hooks run in every project.
    pub fn user_hooks(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }
}

/// An asset's description as a quoted string, and its body.
fn parts(asset: &str) -> (Value, &str) {
    let (description, body) = asset.split_once('\n').unwrap_or_default();
    (description.trim().into(), body.trim())
}

fn markdown(name: &str, asset: &str) -> String {
    let (description, body) = parts(asset);
    format!("---\n{MARK}\nname: sprag-{name}\ndescription: {description}\n---\n\n{body}\n")
}

fn toml(name: &str, asset: &str) -> String {
    let (description, body) = parts(asset);
    format!(
        "{MARK}\nname = \"sprag-{name}\"\ndescription = {description}\ndeveloper_instructions = '''\n{body}\n'''\n"
    )
}
