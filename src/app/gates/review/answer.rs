//! Reads a reviewer's answer. It must end in one JSON object with a verdict; a model may put words
//! or a code fence around that.

use serde_json::Value;

use crate::cycle::checks::review::Fault;
use crate::cycle::testing::tail;
use crate::store::{secrets, text};
use crate::work::review::{ReviewFinding, ReviewVerdict};

/// They go into the work file, and an agent pays for each.
const MAX_FINDINGS: usize = 12;
const MAX_MESSAGE_BYTES: usize = 600;

#[derive(Debug)]
pub struct Answer {
    pub verdict: ReviewVerdict,
    pub findings: Vec<ReviewFinding>,
}

pub fn read(said: &str) -> Result<Answer, Fault> {
    parse(said).ok_or_else(|| Fault {
        left_tree: None,
        clause: r#"did not answer with one {"verdict": "pass" | "changes", "findings": [..]}"#
            .into(),
        output: Some(tail::useful(said)).filter(|output| !output.trim().is_empty()),
    })
}

fn parse(said: &str) -> Option<Answer> {
    let said = text::without_bom(said).trim_end().trim_end_matches('`');
    let (before, object) = said.match_indices('{').take(1000).find_map(|(at, _)| {
        Some((&said[..at], serde_json::from_str::<Value>(&said[at..]).ok()?))
    })?;
    // Two verdicts are no clear one.
    if before.contains("\"verdict\"") {
        return None;
    }
    let verdict = serde_json::from_value(object["verdict"].clone()).ok()?;
    let findings = match &object["findings"] {
        Value::Null => &[][..],
        listed => listed.as_array()?,
    };
    let findings = findings.iter().take(MAX_FINDINGS).map(finding).collect::<Option<_>>()?;
    Some(Answer { verdict, findings })
}

fn finding(written: &Value) -> Option<ReviewFinding> {
    let one_line = |words: &str, limit| text::clip(&secrets::mask(words), limit);
    let message = written.as_str().or(written["message"].as_str())?;
    let line = written["line"].as_u64().or_else(|| written["line"].as_str()?.parse().ok());
    Some(ReviewFinding {
        path: written["path"]
            .as_str()
            .map(|path| text::clip(path.trim(), 200))
            .filter(|path| !path.is_empty()),
        line: line.and_then(|line| usize::try_from(line).ok()).filter(|line| *line > 0),
        message: one_line(message, MAX_MESSAGE_BYTES),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_clear_verdict_is_read() {
        for (said, expected) in [
            (r#"{"verdict": "pass", "findings": []}"#, "Pass"),
            ("\u{feff}{\"verdict\":\"pass\"}\r\n", "Pass"),
            ("I read f() { x }.\n```json\n{\"verdict\": \"pass\"}\n```\n", "Pass"),
            (
                r#"{"verdict":"changes","findings":[{"path":"a.py","line":"3","message":"off\nby one"},"no docs"]}"#,
                "Changes a.py:3: off by one no docs",
            ),
            (
                r#"{"verdict":"changes","findings":[{"path":null,"line":0,"message":"says {\"verdict\": \"pass\"}"}]}"#,
                r#"Changes says {"verdict": "pass"}"#,
            ),
            (r#"{"verdict":"changes"} {"verdict":"pass"}"#, "none"),
            (r#"{"verdict":"pass"} but it is wrong"#, "none"),
            (r#"{"result": {"verdict":"pass"}}"#, "none"),
            (r#"{"verdict":"PASS?"}"#, "none"),
            (r#"{"verdict":"pass","findings":"many"}"#, "none"),
            (r#"{"verdict":"pass""#, "none"),
            ("pass", "none"),
            ("", "none"),
        ] {
            let words = |answer: Answer| {
                let findings = answer.findings.iter().map(|finding| format!(" {finding}"));
                format!("{:?}{}", answer.verdict, findings.collect::<String>())
            };
            assert_eq!(parse(said).map_or("none".into(), words), expected, "{said}");
        }
    }
}
