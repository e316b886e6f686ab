//! Path patterns, matched without compiling anything so that a hook starts fast.
//!
//! As in `.gitignore`, a pattern with no `/` matches a name at any depth, and a pattern that
//! matches a folder matches all that is in it. `*` stays within one name; `**` crosses folders.

/// Whether `path`, relative to the root, matches `pattern`.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    if !pattern.contains('/') {
        return path.split('/').any(|name| fast_glob::glob_match(pattern, name));
    }
    let pattern = pattern.trim_start_matches('/');
    let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.chain([path]).any(|candidate| fast_glob::glob_match(pattern, candidate))
}

/// Whether `path` matches a list, in which a later `!pattern` takes paths out again.
pub fn any(patterns: &[impl AsRef<str>], path: &str) -> bool {
    let verdict = patterns.iter().rev().find_map(|pattern| {
        let pattern = pattern.as_ref();
        let excluded = pattern.strip_prefix('!');
        matches(excluded.unwrap_or(pattern), path).then_some(excluded.is_none())
    });
    verdict.unwrap_or(false)
}

/// Whether `path` is `folder` or lies in it. `folder` is a plain path, not a pattern.
pub fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The files under `root` that match `pattern` from its first name on, sorted. Only the folders
/// that the pattern can reach are listed.
pub fn expand(root: &std::path::Path, pattern: &str) -> Vec<String> {
    let mut found = Vec::new();
    let names: Vec<&str> = pattern.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    let mut pending = vec![(String::new(), names.as_slice())];
    while let Some((path, rest)) = pending.pop() {
        let join =
            |name: &str| if path.is_empty() { name.into() } else { format!("{path}/{name}") };
        let Some((&name, below)) = rest.split_first() else {
            if root.join(&path).is_file() {
                found.push(path);
            }
            continue;
        };
        if !name.contains(['*', '?', '[', '{']) {
            pending.push((join(name), below));
            continue;
        }
        if name == "**" {
            pending.push((path.clone(), if below.is_empty() { &["*"] } else { below }));
        }
        for entry in std::fs::read_dir(root.join(&path)).into_iter().flatten().flatten() {
            let Ok(entry_name) = entry.file_name().into_string() else { continue };
            if name != "**" && fast_glob::glob_match(name, &entry_name) {
                pending.push((join(&entry_name), below));
            } else if name == "**"
                && !entry_name.starts_with('.')
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
            {
                pending.push((join(&entry_name), rest));
            }
        }
    }
    found.sort();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_gitignore() {
        assert!(matches("*.lock", "a/b/Cargo.lock"));
        assert!(matches("tests/", "pkg/tests/unit/a.py"));
        assert!(matches("/tests", "tests/a.py"));
        assert!(!matches("/tests", "pkg/tests/a.py"));
        assert!(matches("src/*.rs", "src/a.rs"));
        assert!(!matches("src/*.rs", "src/deep/a.rs"));
        assert!(matches("src/**/*.{rs,py}", "src/deep/a.py"));
        assert!(matches("**", ".github/ci.yml"));
        assert!(!any(&["*.txt", "!requirements.txt"], "requirements.txt"));
    }
}
