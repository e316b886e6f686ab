//! `.sprag/config.yaml`: paths, the test command and policies. Every key has a default.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::repo::{Repo, is_plain_relative};
use super::{globs, text, time, yaml};
use crate::error::{Error, Problem, Result};

pub const CONFIG_PATH: &str = ".sprag/config.yaml";
pub const CONFIG_VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of this file's format.
    pub version: u32,
    /// The shell command that runs the tests, or a list of suites.
    pub test: Option<Tests>,
    /// How long a gate's command may run.
    pub timeout: Length,
    /// How long an agent waits for a gate's commands before it is told that they are still running.
    pub detach_after: Length,
    /// Who may approve plans and decisions.
    pub approval: Approver,
    /// Whether work files move between folders with their status.
    pub layout: Layout,
    /// How new IDs are made.
    pub ids: IdStyle,
    /// What the IDs of new work items start with.
    pub id_prefix: String,
    pub paths: Paths,
    pub brain: BrainConfig,
    pub claims: ClaimsConfig,
    pub monitor: MonitorConfig,
    pub guard: GuardConfig,
    pub audit: AuditConfig,
    pub verify: VerifyConfig,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Tests {
    Command(String),
    Suites(Vec<Suite>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// The suite's name in messages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A change to these paths makes the suite run. With none, any change does.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Runs the whole suite.
    pub command: String,
    /// Runs some tests; `{files}` stands for the test files that the item changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focused: Option<String>,
    /// Where either command leaves a JUnit XML report.
    #[serde(default, alias = "report", skip_serializing_if = "Option::is_none")]
    pub junit: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Approver {
    #[serde(alias = "human")]
    Person,
    Agent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    Stable,
    ByStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum IdStyle {
    Random,
    Sequential,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Paths {
    /// The folder of work files.
    pub work: String,
    pub plans: String,
    pub investigations: String,
    pub adr: String,
    /// The folder of the brain's notes.
    pub brain: String,
    /// The folder of the monitor's assessments.
    pub memory: String,
    /// The folder of templates that replace the built-in ones.
    pub templates: String,
    /// Patterns of test files.
    #[serde(deserialize_with = "one_or_many")]
    pub tests: Vec<String>,
    /// Patterns of source files that may hold their own tests.
    #[serde(deserialize_with = "one_or_many")]
    pub inline_tests: Vec<String>,
    /// Patterns of manifests and test runners' settings.
    #[serde(deserialize_with = "one_or_many")]
    pub test_config: Vec<String>,
    /// A test file to create on entering implement, such as `tests/test_{id_snake}.py`.
    pub test_scaffold: Option<String>,
    /// Patterns of prose.
    #[serde(deserialize_with = "one_or_many")]
    pub docs: Vec<String>,
    /// Patterns that are never policed: lockfiles and generated code.
    #[serde(deserialize_with = "one_or_many")]
    pub free: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrainConfig {
    /// The base URL of a memory server that also gets each task summary.
    pub remote: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClaimsConfig {
    /// The git remote that decides claims between machines.
    pub remote: Option<String>,
    /// How long a claim outlives its holder's last activity.
    pub lease: Length,
    /// How long the remote may take to answer.
    pub timeout: Length,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MonitorConfig {
    /// A shell command that `assess` asks for a second opinion: JSON in, JSON out.
    pub second_opinion: Option<String>,
    /// How long that command may run.
    pub timeout: Length,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GuardConfig {
    /// What becomes of an agent's code edit when no item is started.
    pub no_item: NoItem,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum NoItem {
    #[default]
    Deny,
    Warn,
    Allow,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditConfig {
    /// A started item is stale after this many agent sessions without activity.
    pub stale_sessions: usize,
    /// The same in days, for the time in which no sessions were recorded.
    pub stale_days: u32,
}

impl Default for AuditConfig {
    fn default() -> Self {
        Self { stale_sessions: 10, stale_days: 14 }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VerifyConfig {
    /// How `verify` reports code that changed with no item.
    pub no_item: Strictness,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Strictness {
    #[default]
    #[serde(alias = "warn")]
    Warning,
    Error,
}

/// A length of time, such as `90s`, `10m` or `2h`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema)]
pub struct Length(#[schemars(with = "String")] pub Duration);

impl Default for Config {
    fn default() -> Self {
        Self {
            version: CONFIG_VERSION,
            test: None,
            timeout: Length(Duration::from_secs(30 * 60)),
            detach_after: Length(Duration::from_secs(45)),
            approval: Approver::Person,
            layout: Layout::Stable,
            ids: IdStyle::Random,
            id_prefix: "W".into(),
            paths: Paths::default(),
            brain: BrainConfig::default(),
            claims: ClaimsConfig::default(),
            monitor: MonitorConfig::default(),
            guard: GuardConfig::default(),
            audit: AuditConfig::default(),
            verify: VerifyConfig::default(),
        }
    }
}

impl Default for ClaimsConfig {
    fn default() -> Self {
        Self {
            remote: None,
            lease: Length(Duration::from_secs(2 * 60 * 60)),
            timeout: Length(Duration::from_secs(20)),
        }
    }
}

impl Default for MonitorConfig {
    fn default() -> Self {
        Self { second_opinion: None, timeout: Length(Duration::from_secs(20)) }
    }
}

impl Default for Paths {
    fn default() -> Self {
        let list = |patterns: &str| patterns.split(' ').map(str::to_owned).collect();
        Self {
            work: "docs/work".into(),
            plans: "docs/plans".into(),
            investigations: "docs/investigations".into(),
            adr: "docs/adr".into(),
            brain: "project-brain".into(),
            memory: ".sprag/memory".into(),
            templates: ".sprag/templates".into(),
            tests: list(
                "tests test __tests__ spec testdata test_*.* *_test.* *.test.* *.spec.* test.* tests.*",
            ),
            inline_tests: list("*.rs"),
            test_config: list(
                "Cargo.toml package.json pyproject.toml setup.cfg tox.ini pytest.ini requirements*.txt go.mod \
                 jest.config.* vitest.config.* .mocharc* nextest.toml",
            ),
            test_scaffold: None,
            docs: list("/docs /doc *.md *.mdx *.rst *.adoc README* CHANGELOG* LICENSE*"),
            free: list(
                "*.lock package-lock.json pnpm-lock.yaml go.sum __pycache__ *.pyc .pytest_cache .DS_Store",
            ),
        }
    }
}

impl Paths {
    fn folders(&mut self) -> [(&'static str, &mut String); 7] {
        [
            ("work", &mut self.work),
            ("plans", &mut self.plans),
            ("investigations", &mut self.investigations),
            ("adr", &mut self.adr),
            ("brain", &mut self.brain),
            ("memory", &mut self.memory),
            ("templates", &mut self.templates),
        ]
    }

    /// Whether `path` is one of sprag's own files, which no evidence depends on.
    pub fn is_own(&self, path: &str) -> bool {
        let documents = [&self.work, &self.plans, &self.investigations, &self.adr, &self.brain];
        let is_document = path.ends_with(".md")
            || path.ends_with(".diff")
            || path.ends_with("/.gitkeep")
            || path.ends_with("/.content-hashes.json");
        globs::is_under(path, super::repo::SPRAG_DIR)
            || globs::is_under(path, &self.memory)
            || (is_document && documents.iter().any(|folder| globs::is_under(path, folder)))
    }
}

impl Config {
    pub fn load(repo: &Repo) -> Result<Self> {
        let source = repo.read(CONFIG_PATH)?.ok_or_else(|| {
            Error::input("not-initialised", format!("{} has no {CONFIG_PATH}", repo.root.display()))
                .hint("run `sprag init`")
        })?;
        Self::parse(&source)
    }

    pub fn parse(source: &str) -> Result<Self> {
        let tree = || yaml::parse(source.trim_start_matches('\u{feff}')).ok();
        let parsed = yaml::from_text::<Self>(CONFIG_PATH, source);
        if !parsed.as_ref().is_ok_and(|config| config.version <= CONFIG_VERSION) {
            refuse_newer(CONFIG_PATH, source, CONFIG_VERSION)?;
        }
        let mut config = parsed?;
        let invalid = |keys: &[&str], message: &str| {
            let root = tree();
            let node = root
                .as_ref()
                .and_then(|root| keys.iter().try_fold(root, |node, key| node.get(key)));
            let line = node.map_or(1, |node| text::line_at(source, node.span.start));
            Error::from(Problem::unreadable(
                CONFIG_PATH,
                line,
                format!("`{}` {message}", keys.join(".")),
            ))
        };
        for (key, folder) in config.paths.folders() {
            *folder =
                folder.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned();
            if !is_plain_relative(folder) || folder == "." {
                return Err(invalid(&["paths", key], "must be a folder inside the repository"));
            }
        }
        if config.id_prefix.is_empty()
            || !config.id_prefix.bytes().all(|b| b.is_ascii_alphanumeric())
        {
            return Err(invalid(&["id_prefix"], "must be letters and digits"));
        }
        Ok(config)
    }

    /// The configured suites; a plain command is one suite for all paths.
    pub fn suites(&self) -> Vec<Suite> {
        match &self.test {
            Some(Tests::Command(command)) if !command.trim().is_empty() => {
                vec![Suite { command: command.clone(), ..Suite::default() }]
            }
            Some(Tests::Suites(suites)) => suites.clone(),
            _ => Vec::new(),
        }
    }
}

/// Refuses a settings file whose `version` is above `known`, before any complaint about its keys.
pub fn refuse_newer(path: &str, source: &str, known: u32) -> Result<()> {
    let root = yaml::parse(source.trim_start_matches('\u{feff}')).ok();
    let version = root.and_then(|root| root.get("version")?.text()?.parse::<u32>().ok());
    match version {
        Some(version) if version > known => Err(Error::input(
            "newer-format",
            format!("{path} has version {version}, and this sprag knows versions up to {known}"),
        )
        .hint("upgrade sprag")),
        _ => Ok(()),
    }
}

/// Reads a list of strings, where people also write a single one or nothing.
pub fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(match deserializer.deserialize_any(TextOrList(std::marker::PhantomData))? {
        Ok(text) => vec![text],
        Err(list) => list,
    })
}

/// Unlike an untagged enum, a visitor keeps the line and wording of an error inside the list.
struct TextOrList<T>(std::marker::PhantomData<T>);

impl<'de, T: Deserialize<'de>> serde::de::Visitor<'de> for TextOrList<T> {
    type Value = Result<String, Vec<T>>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("text or a list")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Ok(text.to_owned()))
    }

    /// `true` and `false` are shell commands too.
    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Ok(value.to_string()))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Err(Vec::new()))
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(items)).map(Err)
    }
}

impl<'de> Deserialize<'de> for Tests {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = deserializer.deserialize_any(TextOrList(std::marker::PhantomData))?;
        Ok(read.map_or_else(Self::Suites, Self::Command))
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        time::parse_duration(&text).map(Self).ok_or_else(|| {
            serde::de::Error::custom(format!(
                "`{text}` is not a length of time such as 90s, 10m or 2h"
            ))
        })
    }
}

impl Serialize for Length {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&time::show_duration(self.0))
    }
}
