//! One argument of `set`: `KEY=VALUE`, `KEY+=VALUE` or `KEY-=VALUE`.

use indexmap::IndexSet;
use serde_json::Value;

use super::fields::{self, Priority, Status};
use super::item::Item;
use super::key::Key;
use super::protection;
use crate::error::{Code, Error, Result};
use crate::store::{text, time, yaml};

/// The keys that hold one value, which nothing can be added to.
const SINGLE: [Key; 9] = [
    Key::Title,
    Key::Status,
    Key::Priority,
    Key::Effort,
    Key::Category,
    Key::Type,
    Key::Owner,
    Key::Milestone,
    Key::Created,
];

#[derive(Debug)]
pub struct Assignment<'a> {
    /// In lower case, with `_` between words. It may be a key of the user's own.
    name: String,
    operator: Operator,
    value: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operator {
    Set,
    Add,
    Remove,
}

impl<'a> Assignment<'a> {
    pub fn parse(argument: &'a str) -> Result<Self> {
        let malformed = || {
            Error::input(Code::Usage, format!("`{}` is not KEY=VALUE", text::clip(argument, 60)))
                .hint("write, for example, priority=high or labels+=api")
        };
        let (left, value) = argument.split_once('=').ok_or_else(malformed)?;
        let (name, operator) = match (left.strip_suffix('+'), left.strip_suffix('-')) {
            (Some(name), _) => (name, Operator::Add),
            (_, Some(name)) => (name, Operator::Remove),
            _ => (left, Operator::Set),
        };
        let mut name = name.trim().to_lowercase().replace('-', "_");
        if name.is_empty()
            || name.len() > 100
            || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            return Err(malformed());
        }
        if name == "label" {
            name = Key::Labels.to_string();
        }
        if operator != Operator::Set && SINGLE.iter().any(|key| key.name() == name) {
            return Err(Error::input(Code::Usage, format!("`{name}` is not a list"))
                .hint(format!("write {name}=VALUE")));
        }
        Ok(Self { name, operator, value })
    }

    fn key(&self) -> Option<Key> {
        self.name.parse().ok()
    }

    /// The category that it gives. That may move the item, which [`Self::apply`] does not do.
    pub fn category(&self) -> Option<&str> {
        matches!(self.key(), Some(Key::Category | Key::Type)).then_some(self.value)
    }

    /// Refuses a key that has a command of its own, and names that command.
    pub fn refuse_protected(&self, item: &Item) -> Result<()> {
        let stays_open = Status::parse(self.value)
            .is_none_or(|status| matches!(status, Status::Active | Status::Deferred));
        if self.key() == Some(Key::Status) && item.is_open() && stays_open {
            return Ok(());
        }
        // These would only make a field that looks like the protected one.
        let meant = match self.name.as_str() {
            "node" | "phase" => Some(Key::CurrentNode),
            "approval" | "approved" => Some(Key::Approvals),
            "waiver" => Some(Key::Waivers),
            _ => self.key(),
        };
        let instead = match self.name.as_str() {
            "path" => Some(protection::WRITTEN_BY_SPRAG),
            "status" if !item.is_open() && stays_open => {
                Some("to reopen it, run `sprag amend {id} --reason R`")
            }
            _ => meant.and_then(protection::of).and_then(|protected| protected.instead_of_set),
        };
        let Some(instead) = instead else { return Ok(()) };
        Err(Error::refused(Code::GuardedField, format!("`set` cannot change `{}`", self.name))
            .hint(instead.replace("{id}", &item.id)))
    }

    pub fn apply(&self, item: &mut Item) -> Result<()> {
        if self.operator == Operator::Set {
            return item.set_named(&self.name, self.typed_value()?);
        }
        for value in self.values() {
            if self.operator == Operator::Add {
                item.add_to_named(&self.name, value)?;
            } else {
                item.remove_from_named(&self.name, value)?;
            }
        }
        Ok(())
    }

    /// The value as the kind of thing that the key holds.
    fn typed_value(&self) -> Result<Value> {
        let value = self.value;
        Ok(match self.key() {
            Some(Key::Title) => fields::title_from_argument(value)?.into(),
            Some(Key::Priority) => Priority::from_argument(value)?.name().into(),
            Some(Key::Status) => Status::from_argument(value)?.name().into(),
            Some(Key::MemoryRefs) => self.values().map(yaml::typed).collect(),
            Some(key) if Key::LISTS.contains(&key) => self.values().collect(),
            _ if value.is_empty() => Value::Null,
            Some(Key::Effort) => fields::effort_from_argument(value)?.into(),
            Some(Key::Created) => date_from_argument(value)?.into(),
            Some(Key::Owner | Key::Milestone | Key::SpawnedBy) => value.into(),
            _ => yaml::typed(value),
        })
    }

    /// The value as a list: `a, b` or `[a, b]`, with no repeats.
    fn values(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let bracketed =
            self.value.trim().strip_prefix('[').and_then(|inner| inner.strip_suffix(']'));
        let values = bracketed.unwrap_or(self.value).split(',').map(str::trim);
        values.filter(|value| !value.is_empty()).collect::<IndexSet<_>>().into_iter()
    }
}

fn date_from_argument(value: &str) -> Result<String> {
    time::parse(value).map(time::date).ok_or_else(|| {
        Error::input(Code::BadValue, format!("`{}` is not one clear date", text::clip(value, 60)))
            .hint("write it as YYYY-MM-DD")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The front matter's last line after the assignment, or the code of its refusal.
    fn outcome(argument: &str) -> Result<String, Code> {
        let mut item = Item::parse("WORK.md", "---\nid: W-1\nlabels: [a]\n---\n".into()).unwrap();
        let assignment = Assignment::parse(argument).map_err(|error| error.code)?;
        assignment
            .refuse_protected(&item)
            .and_then(|()| assignment.apply(&mut item))
            .map_err(|error| error.code)?;
        Ok(item.doc.text().lines().rev().nth(1).unwrap().to_owned())
    }

    #[test]
    fn an_assignment_is_typed_by_its_key_or_refused() {
        for (argument, expected) in [
            ("Priority=P1", Ok("priority: high")),
            ("label+=b, A", Ok("labels: [a, b]")),
            ("labels-=A", Ok("labels: []")),
            ("story-points=3", Ok("story_points: 3")),
            ("status=deferred", Ok("status: deferred")),
            ("status=done", Err(Code::GuardedField)),
            ("node=plan", Err(Code::GuardedField)),
            ("path=x", Err(Code::GuardedField)),
            ("title+=x", Err(Code::Usage)),
            ("=x", Err(Code::Usage)),
            ("created=soon", Err(Code::BadValue)),
        ] {
            assert_eq!(outcome(argument), expected.map(str::to_owned), "{argument}");
        }
    }

    #[test]
    fn no_key_with_a_command_of_its_own_can_be_set() {
        for protected in
            protection::ALL.iter().filter(|protected| protected.instead_of_set.is_some())
        {
            assert_eq!(outcome(&format!("{}=complete", protected.key)), Err(Code::GuardedField));
        }
    }
}
