//! Finds the commands that `make TARGET` would run, if the Makefile says so in plain words.

use std::collections::HashMap;

use super::{Step, read_small};

/// What makes a Makefile too much of a program to be read by its lines.
const DIRECTIVES: &[&str] =
    &["include", "-include", "sinclude", "ifeq", "ifneq", "ifdef", "ifndef", "define"];

#[derive(Default)]
struct Rule {
    needs: Vec<String>,
    recipe: Vec<String>,
}

/// The lines of the recipes in the order in which they run. `None` if that cannot be told.
pub fn commands(step: &Step) -> Option<Vec<String>> {
    let targets: Vec<&str> = step.arguments().filter(|word| *word != "-s").collect();
    if targets.is_empty() || step.folder.join("GNUmakefile").exists() {
        return None;
    }
    let mut rules = rules(&read_small(&step.folder.join("Makefile"))?)?;
    let mut commands = Vec::new();
    for target in targets {
        gather(target, &mut rules, &mut commands, 0)?;
    }
    Some(commands)
}

fn rules(makefile: &str) -> Option<HashMap<String, Rule>> {
    let mut rules: HashMap<String, Rule> = HashMap::new();
    let mut current: Vec<&str> = Vec::new();
    let joined = makefile.replace("\\\n", " ");
    for line in joined.lines() {
        if let Some(command) = line.strip_prefix('\t') {
            for target in &current {
                rules.get_mut(*target)?.recipe.push(command.to_owned());
            }
            continue;
        }
        let line = line.split('#').next()?.trim();
        let first = line.split([' ', '(']).next()?;
        if DIRECTIVES.contains(&first) || line.starts_with(".ONESHELL") || line.starts_with('$') {
            return None;
        }
        if let Some((targets, needs)) = line.split_once(':').filter(|_| !line.contains('=')) {
            current = targets.split_whitespace().collect();
            for target in &current {
                let rule = rules.entry((*target).to_owned()).or_default();
                rule.needs.extend(needs.split_whitespace().map(str::to_owned));
            }
        }
    }
    Some(rules)
}

fn gather(
    target: &str,
    rules: &mut HashMap<String, Rule>,
    commands: &mut Vec<String>,
    depth: usize,
) -> Option<()> {
    const MAX_DEPTH: usize = 16;
    // Make runs a target once, so an empty rule is left in its place.
    let rule = std::mem::take(rules.get_mut(target).filter(|_| depth < MAX_DEPTH)?);
    for need in &rule.needs {
        gather(need, rules, commands, depth + 1)?;
    }
    for command in rule.recipe {
        let command = command.trim_start_matches(['@', '+', ' ']);
        if command.starts_with('-') {
            return None;
        }
        commands.push(command.replace("$$", "$"));
    }
    Some(())
}
