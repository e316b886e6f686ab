//! The programs whose job is to change files, such as `rm`, `tee` and `mv`.

use std::path::Path;

use super::arguments::Arguments;
use super::sed;
use super::walk::Walker;
use super::words::{UNKNOWN, Value};
use crate::guard::{Effect, Reach};
use crate::hook::effects;

impl Walker {
    /// A program that is not known here may write anywhere.
    pub fn file_program(&mut self, name: &str, rest: &[Value], input: Option<&str>) {
        let read = |valued: &[&str]| Arguments::read(rest, valued, false);
        let (targets, effect): (Vec<Value>, Box<dyn Fn() -> Effect>) = match name {
            "rm" | "unlink" | "shred" => (read(&[]).operands, Box::new(|| Effect::Remove)),
            "truncate" => (read(&["-s", "--size", "-r"]).operands, Box::new(Effect::unknown)),
            "touch" => {
                let mut names = read(&["-d", "-t", "-r"]).operands;
                names.retain(|name| name.iter().flat_map(|n| self.path(n)).all(|p| !p.exists()));
                (names, Box::new(|| Effect::whole("")))
            }
            "tee" => {
                let arguments = read(&[]);
                let text = input.map(str::to_owned);
                let appends = arguments.has(&["-a", "--append"]);
                (arguments.operands, Box::new(move || Effect::output(text.clone(), appends)))
            }
            "dd" => {
                let outputs = rest.iter().flatten().filter_map(|word| word.strip_prefix("of="));
                let known = |name: &str| Some(name.to_owned()).filter(|name| name != UNKNOWN);
                (outputs.map(known).collect(), Box::new(Effect::unknown))
            }
            "sort" => {
                (read(&["-o", "-k", "-t"]).values(&["-o", "--output"]), Box::new(Effect::unknown))
            }
            "sed" | "gsed" | "perl" => {
                let Some(edit) = sed::in_place(name, rest) else {
                    return self.reaches(if name == "perl" {
                        Reach::Anything
                    } else {
                        Reach::Listed
                    });
                };
                (edit.files.clone(), Box::new(move || edit.effect()))
            }
            "mv" | "cp" | "install" | "ln" => {
                let valued = ["-t", "--target-directory", "-S", "-m", "-o", "-g"];
                return self.transfer(name, read(&valued));
            }
            _ => return self.reaches(Reach::Anything),
        };
        for target in &targets {
            self.write(target, effect());
        }
    }

    fn transfer(&mut self, name: &str, mut arguments: Arguments) {
        let folder = arguments.values(&["-t", "--target-directory"]).pop();
        let makes_folders = name == "install" && arguments.has(&["-d"]);
        if makes_folders || (folder.is_none() && arguments.operands.len() < 2) {
            return self.reaches(Reach::Anything);
        }
        let is_named_folder = folder.is_some() || arguments.operands.len() > 2;
        let target = folder.or_else(|| arguments.operands.pop()).flatten();
        let is_folder = |target: &str| {
            let exists = self.path(target).is_some_and(|path| path.is_dir());
            is_named_folder || target.ends_with('/') || (exists && !arguments.has(&["-T", "-n"]))
        };
        let is_folder = target.as_deref().is_some_and(is_folder);
        for source in &arguments.operands {
            let base = source.as_deref().and_then(|source| Path::new(source).file_name()?.to_str());
            let written = match (&target, is_folder) {
                (Some(folder), true) => base.map(|base| format!("{folder}/{base}")),
                _ => target.clone(),
            };
            let from = source.as_deref().and_then(|source| self.path(source));
            if from.as_ref().is_some_and(|from| from.is_dir()) {
                self.reaches(Reach::Anything);
            }
            if name == "mv" {
                self.write(source, Effect::Remove);
            }
            let copy = |from| effects::copy(from, |text| Some(text.to_owned()));
            self.write(&written, from.map_or_else(Effect::unknown, copy));
        }
    }
}
