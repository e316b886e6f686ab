//! sprag's lines in a text file that is the user's. Taking them out gives back the old bytes.

use std::ops::Range;

use crate::error::Problem;
use crate::store::text;

/// The lines that fence a block.
#[derive(Debug, Clone, Copy)]
pub struct Fence {
    begin: &'static str,
    end: &'static str,
}

pub const MARKDOWN: Fence = Fence { begin: "<!-- sprag:begin -->", end: "<!-- sprag:end -->" };

pub const COMMENT: Fence = Fence { begin: "# sprag:begin", end: "# sprag:end" };

impl Fence {
    pub fn is_in(self, source: &str) -> bool {
        source.lines().any(|line| line.trim() == self.begin)
    }

    /// The lines between the fences.
    pub fn body(self, source: &str) -> Vec<&str> {
        let from_begin = source.lines().skip_while(|line| line.trim() != self.begin);
        from_begin.skip(1).take_while(|line| line.trim() != self.end).collect()
    }

    /// `source` with `body` as its block, which is added at the end if there is none.
    pub fn put(self, path: &str, source: &str, body: &str) -> Result<String, Problem> {
        let gap = if source.is_empty() { "" } else { text::newline_of(source) };
        Ok(match self.find(path, source)? {
            Some(old) => self.splice(source, old, body),
            None => format!("{source}{gap}{}", self.render(source, body)),
        })
    }

    /// As [`Self::put`], but a new block goes first, below any `#!` line: a script may exit early.
    pub fn put_first(self, path: &str, source: &str, body: &str) -> Result<String, Problem> {
        if let Some(old) = self.find(path, source)? {
            return Ok(self.splice(source, old, body));
        }
        match source.find('\n') {
            _ if !source.starts_with("#!") => Ok(self.splice(source, 0..0, body)),
            Some(end) => Ok(self.splice(source, end + 1..end + 1, body)),
            None => self.put(path, source, body),
        }
    }

    pub fn take(self, path: &str, source: &str) -> Result<String, Problem> {
        let Some(block) = self.find(path, source)? else { return Ok(source.to_owned()) };
        let mut before = &source[..block.start];
        let after = &source[block.end..];
        if after.is_empty() {
            before = before.strip_suffix(text::newline_of(source)).unwrap_or(before);
        }
        Ok(format!("{before}{after}"))
    }

    /// The reverse of [`Self::put_first`], which leaves no gap.
    pub fn take_first(self, path: &str, source: &str) -> Result<String, Problem> {
        let block = self.find(path, source)?.unwrap_or_default();
        Ok(format!("{}{}", &source[..block.start], &source[block.end..]))
    }

    fn splice(self, source: &str, at: Range<usize>, body: &str) -> String {
        format!("{}{}{}", &source[..at.start], self.render(source, body), &source[at.end..])
    }

    fn render(self, source: &str, body: &str) -> String {
        let lines = [self.begin].into_iter().chain(body.lines()).chain([self.end]);
        lines.flat_map(|line| [line, text::newline_of(source)]).collect()
    }

    fn find(self, path: &str, source: &str) -> Result<Option<Range<usize>>, Problem> {
        let mut offset = 0;
        let mut start = None;
        for line in source.split_inclusive('\n') {
            match start {
                None if line.trim() == self.begin => start = Some(offset),
                Some(start) if line.trim() == self.end => {
                    return Ok(Some(start..offset + line.len()));
                }
                _ => {}
            }
            offset += line.len();
        }
        start.map_or(Ok(None), |start| {
            let message = format!("`{}` has no `{}` after it", self.begin, self.end);
            Err(Problem::unreadable(path, text::line_at(source, start), message))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_block_goes_in_once_and_comes_out_without_trace(
            source in "[a-c #é\n]{0,20}", is_crlf: bool
        ) {
            let source = if is_crlf { source.replace('\n', "\r\n") } else { source };
            let added = MARKDOWN.put("f", &source, "old\n").unwrap();
            let renewed = MARKDOWN.put("f", &added, "new\nlines\n").unwrap();
            prop_assert_eq!(MARKDOWN.body(&renewed), ["new", "lines"]);
            prop_assert_eq!(MARKDOWN.take("f", &renewed).unwrap(), source);
        }
    }

    #[test]
    fn a_block_without_its_end_is_reported_and_not_guessed_at() {
        let problem = COMMENT.take("f", "a\n# sprag:begin\nmine\n").unwrap_err();
        assert_eq!(problem.line, 2);
    }
}
