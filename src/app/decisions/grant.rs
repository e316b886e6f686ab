//! `grant`: for a night, agents may approve plans provisionally and are offered one item after another.

use super::pause::{Period, end_of};
use crate::app::gates::{GRANT, Grant};
use crate::app::project::Project;
use crate::error::Result;
use crate::store::{state, text, time};

/// `length` is a duration, or `off`.
pub fn grant(project: &Project, length: &str, budget: usize) -> Result<Period> {
    let Some(until) = end_of(project, length)? else {
        return state::remove(&project.repo.shared_dir(), GRANT).map(|()| Period { until: None });
    };
    project
        .require_person("grant approvals", &format!("sprag grant {}", text::shell_quote(length)))?;
    state::write(
        &project.repo.shared_dir(),
        GRANT,
        &Grant { until, budget, offered: Vec::new(), advised: Vec::new() },
    )?;
    Ok(Period { until: Some(time::stamp(until)) })
}
