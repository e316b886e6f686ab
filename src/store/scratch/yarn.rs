//! Yarn's Plug'n'Play has no `node_modules`, but a map that gives the place of each package relative
//! to the project. Most are in a cache outside it, which a copy of the map would no longer find.

use std::fs;
use std::path::{Path, PathBuf};

use super::relocation::{Relocation, resolve};
use crate::error::Result;
use crate::store::files;

const MAPS: [&str; 3] = [".pnp.cjs", ".pnp.js", ".pnp.data.json"];
const KEY: &str = "\"packageLocation\": \"";
const VIRTUAL: &str = "/__virtual__/";

/// Mends `copy`, if it is the copy of such a map.
pub fn relocate_map(source: &Path, copy: &Path, relocation: &Relocation) -> Result<()> {
    if !MAPS.iter().any(|name| source.ends_with(name)) {
        return Ok(());
    }
    let (Some(old), Some(new), Ok(map)) =
        (source.parent(), copy.parent(), fs::read_to_string(copy))
    else {
        return Ok(());
    };
    let mut parts = map.split(KEY);
    let mut mended = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (location, rest) = part.split_at(part.find('"').unwrap_or(0));
        let moved = relocate(location, old, new, relocation);
        mended.extend([KEY, moved.as_deref().unwrap_or(location), rest]);
    }
    files::write_disposable(copy, mended.as_bytes())
}

/// The location as seen from the project `new`; `None` if it reads the same from there.
fn relocate(location: &str, old: &Path, new: &Path, relocation: &Relocation) -> Option<String> {
    // A package with peers is at `FOLDER/__virtual__/NAME/N/PATH`: `PATH`, from `N` above `FOLDER`.
    if let Some((folder, rest)) = location.split_once(VIRTUAL) {
        let [name, ups, path] = rest.splitn(3, '/').collect::<Vec<_>>()[..] else { return None };
        let real = format!("{folder}/{}{path}", "../".repeat(ups.parse().ok()?));
        let real = relocation.path(&resolve(old, Path::new(&real)));
        let (ups, path) = way_between(&resolve(new, Path::new(folder)), &real)?;
        return Some(format!("{folder}{VIRTUAL}{name}/{ups}/{path}"));
    }
    if !location.starts_with("../") {
        return None;
    }
    let (ups, path) = way_between(new, &relocation.path(&resolve(old, Path::new(location))))?;
    Some(format!("{}{path}", "../".repeat(ups)))
}

/// The shortest way, which is the only one that Yarn knows: how many folders up, and then which down.
fn way_between(from: &Path, to: &Path) -> Option<(usize, String)> {
    let ups = from.ancestors().position(|above| to.starts_with(above))?;
    let down: PathBuf = to.components().skip(from.components().count() - ups).collect();
    Some((ups, down.iter().map(|name| format!("{}/", name.to_string_lossy())).collect()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_location_leads_to_the_same_package_from_the_copy() {
        let (old, new) = (Path::new("/home/a/app"), Path::new("/tmp/app"));
        let relocation = Relocation::new(old, new);
        for (location, expected) in [
            ("./packages/lib/", "./packages/lib/"),
            ("../.yarn/x.zip/x/", "../../home/a/.yarn/x.zip/x/"),
            ("./.yarn/__virtual__/x-1/2/c/x.zip/", "./.yarn/__virtual__/x-1/3/home/a/c/x.zip/"),
            ("./.yarn/__virtual__/l-1/1/packages/l/", "./.yarn/__virtual__/l-1/1/packages/l/"),
        ] {
            let moved = relocate(location, old, new, &relocation);
            assert_eq!(moved.as_deref().unwrap_or(location), expected);
        }
    }
}
