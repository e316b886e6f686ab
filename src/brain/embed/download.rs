//! Fetches a model from Hugging Face into the user's cache, once.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Fault;
use super::model::{OPTIONAL_FILES, REQUIRED_FILES};
use crate::brain::http;
use crate::error::{Code, Error, Result};
use crate::store::progress::Progress;

pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that holds the model `name`, such as `owner/model`, after fetching what is missing.
pub fn fetch(name: &str, progress: &dyn Progress) -> Result<PathBuf> {
    let name =
        if name.contains('/') { name.to_owned() } else { format!("sentence-transformers/{name}") };
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
    };
    if !name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model)) {
        return Err(Error::input(
            Code::NoModel,
            format!("{name} is neither a folder nor the name of a model"),
        )
        .hint(format!("give a folder, or a name such as {DEFAULT_MODEL}")));
    }
    let cache = variable("XDG_CACHE_HOME")
        .or_else(|| variable("LOCALAPPDATA"))
        .or_else(|| Some(variable("HOME")? + "/.cache"));
    let cache = cache.ok_or_else(|| {
        Error::environment(Code::NoCache, "there is no folder to keep models in")
            .hint("set XDG_CACHE_HOME")
    })?;
    let folder = Path::new(&cache).join("sprag/models").join(&name);
    // The weights come last, so a folder that has them is complete.
    if REQUIRED_FILES.iter().all(|file| folder.join(file).is_file()) {
        return Ok(folder);
    }
    for file in OPTIONAL_FILES.into_iter().chain(REQUIRED_FILES) {
        let fetched = fetch_file(&name, file, &folder.join(file), progress);
        progress.end();
        fetched.map_err(|cause| {
            Error::environment(Code::Download, format!("cannot download {file} of {name}: {cause}"))
                .hint("check the name and the network, or give `--model` a folder that holds the model")
        })?;
    }
    Ok(folder)
}

fn fetch_file(
    model: &str,
    file: &str,
    target: &Path,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let url = format!("{}/{model}/resolve/main/{file}", hub.trim_end_matches('/'));
    let settings = http::settings(&url)
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(120)));
    let mut request =
        settings.timeout_global(Some(Duration::from_secs(3600))).build().new_agent().get(&url);
    if let Some(token) = variable("HF_TOKEN") {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let response = request.call()?;
    match response.status().as_u16() {
        200 => {}
        403 | 404 if OPTIONAL_FILES.contains(&file) => return Ok(()),
        status => return Err(format!("the hub answered {status}").into()),
    }
    let folder = target.parent().unwrap_or(target);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    progress.begin(&format!("downloading {file} (bytes)"), response.body().content_length());
    let (mut body, mut buffer) = (response.into_body().into_reader(), vec![0; 256 << 10]);
    while let length @ 1.. = body.read(&mut buffer)? {
        draft.write_all(&buffer[..length])?;
        progress.advance(length as u64);
    }
    draft.persist(target)?;
    Ok(())
}
