//! `sprag config`.

use serde_json::Value;

use super::Context;
use crate::app::setup::{self, Setting};
use crate::error::Result;
use crate::store::config;

/// Show the settings, or change one
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A setting, such as test, approval, layout, ids or paths.tests
    key: Option<String>,
    /// Its new value; an empty one restores the default
    #[arg(allow_hyphen_values = true)]
    value: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let (project, key) = (context.project()?, args.key.unwrap_or_default());
    let setting = args.value.map_or_else(
        || setup::read_setting(project, &key),
        |value| setup::configure(project, &key, &value),
    )?;
    context.emit(&setting, text)
}

fn text(setting: &Setting) -> String {
    let plain = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    };
    if !setting.value.is_object() {
        return plain(&setting.value);
    }
    config::flatten(&setting.key, &setting.value)
        .iter()
        .map(|(key, value)| format!("{key} = {}\n", plain(value)))
        .collect()
}
