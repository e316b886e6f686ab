//! A person who files, runs, merges, comments, rejects and drops in a random order. Whatever sprag
//! accepted of that must hold once everything has been run and merged.

#![expect(clippy::print_stdout, reason = "a failure shows the steps that led to it")]

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::AGENT;
use crate::env::{Outcome, TestEnv};
use crate::web::Served;

/// Writes code and a test, answers every request, and asks a question or files more work if it was told to.
const HONEST: &str = r#"echo "echo $n" > src/$SPRAG_ITEM.sh
echo "[ -e src/$SPRAG_ITEM.sh ]" > tests/$SPRAG_ITEM.sh
for request in $(grep -ho 'id: C-[0-9]*' docs/work/WORK-$SPRAG_ITEM-* | cut -c5-); do
  sprag note $SPRAG_ITEM Done --resolves $request
done
if rm "$HOME/ask-$SPRAG_ITEM"; then sprag ask $SPRAG_ITEM "Is $n right?"; fi
if rm "$HOME/split-$SPRAG_ITEM"; then
  sprag new "Rest $n" --id F-${SPRAG_ITEM#W-}x$n -c maintenance --spawned-by $SPRAG_ITEM &&
    echo F-${SPRAG_ITEM#W-}x$n >> "$HOME/filed-$SPRAG_ITEM"
fi
if rm "$HOME/part-$SPRAG_ITEM"; then
  sprag new "Part $n" --id P-${SPRAG_ITEM#W-}x$n -c maintenance --parent $SPRAG_ITEM
fi"#;

const PICKS_THE_FIRST: &str = "git cherry-pick $(git rev-list --reverse --grep=Sprag-Item HEAD..sprag/landed | head -1) || git cherry-pick --abort";

struct Person {
    env: TestEnv,
    random: Rng,
    wanted: Vec<String>,
    /// Each with whether sprag said that its code stays.
    dropped: Vec<(String, bool)>,
    /// What an item's agent must come to hear.
    said: Vec<(String, String)>,
    steps: usize,
}

impl Person {
    fn shell(&self, command: &str) -> Outcome {
        let outcome = self.env.run("sh", &["-c", command], "");
        println!("$ {command}\n{}{}", outcome.stdout, outcome.stderr);
        outcome
    }

    /// Whether sprag did it. It may refuse, but never fail.
    fn sprag(&self, arguments: &str) -> bool {
        let code = self.shell(&format!("sprag {arguments}")).code;
        assert!((0..3).contains(&code));
        code == 0
    }

    fn run(&self, id: &str) -> bool {
        self.sprag(&format!("run {id} --sessions 99 --command 'sh $HOME/agent'"))
    }

    fn is_open(&self, id: &str) -> bool {
        self.env.ids(&["list"]).iter().any(|open| open == id)
    }

    fn file(&mut self) {
        let id = format!("W-{}", self.wanted.len() + self.dropped.len() + 1);
        let blocker = self.random.choice(&self.wanted).filter(|_| self.random.bool());
        let link = blocker.map(|id| format!("--blocked-by {id}")).unwrap_or_default();
        assert!(self.sprag(&format!("new 'Item {id}' --id {id} -c maintenance {link}")));
        self.wanted.push(id);
    }

    /// A conflict is met as the manual says: abort, and run again.
    fn take_work(&self, how: &str) -> bool {
        self.sprag("commit-backlog")
            && self.shell(&format!("{how} || ! git reset -q --merge")).code == 0
    }

    fn step(&mut self) {
        self.steps += 1;
        let Some(id) = self.random.choice(&self.wanted).cloned() else { return self.file() };
        let words = format!("Remark {}.", self.steps);
        let mut was_said = false;
        match self.random.usize(..28) {
            0 | 1 => self.file(),
            2 => drop(self.shell("git add -A && git commit -qm Mine")),
            3..=5 => drop(self.run("")),
            6 => drop(self.run(&id)),
            7 | 8 => drop(self.take_work("git merge -q --no-edit sprag/landed")),
            9 => drop(self.take_work("git merge -q --squash sprag/landed && git commit -qm All")),
            10 => self.env.home(&format!("ask-{id}"), ""),
            11 => was_said = self.sprag(&format!("answer {id} '{words}'")),
            12 => {
                was_said = self.sprag(&format!("reject {id} --reason '{words}' 2>> $HOME/warned"))
            }
            13 | 14 => {
                let comment = json!({"action": "object", "id": id, "text": words});
                was_said = Served::start(&self.env).attempt(comment);
                println!("comment on {id}: {words} {was_said}");
            }
            15 | 16 => self.env.home(&format!("split-{id}"), ""),
            17 => {
                was_said =
                    self.sprag(&format!("amend {id} --reason '{words}' && sprag release {id}"))
            }
            18 => drop(self.sprag(&format!(
                "commit-backlog && sprag amend {id} --reason No && git checkout ."
            ))),
            19 => self.env.home(&format!("part-{id}"), ""),
            20 => {
                was_said = self.sprag(&format!("note {id} '{words}' --kind constraint"))
                    && self.is_open(&id)
            }
            21 => drop(self.sprag("run --sessions 1 --command 'sh $HOME/agent'")),
            22 => {
                self.sprag(&format!("set {id} status=deferred"));
                self.run("");
                self.sprag(&format!("set {id} status=active"));
                self.run("");
            }
            23 => drop(self.shell(PICKS_THE_FIRST)),
            24 => drop(self.shell("git diff --quiet HEAD && git commit -q --amend -m Reworded")),
            25 => drop(self.shell("git rebase -q sprag/landed || git rebase --abort")),
            26 => drop(self.sprag(&format!(
                "start {id} --take && sprag release {id} && git add -A && git commit -qm Taken"
            ))),
            _ => {
                let outcome = self.shell(&format!("sprag drop {id} --reason Unwanted"));
                if outcome.code == 0 {
                    self.wanted.retain(|other| *other != id);
                    self.dropped
                        .push((id.clone(), outcome.stderr.contains("takes out none of the code")));
                }
            }
        }
        if was_said {
            self.said.push((id, words));
        }
    }

    fn finish(&self) {
        self.shell("rm -f $HOME/ask-*");
        let waiting = self.env.ok(&["inbox"])["items"].take();
        for item in waiting.as_array().unwrap() {
            self.sprag(&format!("answer {} Yes", item["id"]));
        }
        assert!(self.run(""));
        assert!(self.take_work("git merge -q --no-edit sprag/landed"));
    }

    fn check(&self) {
        let has_code = |id: &str| self.env.path(&format!("src/{id}.sh")).exists();
        for id in &self.wanted {
            assert_eq!(self.env.item(id)["status"], "complete", "{id}");
            assert!(has_code(id), "{id} has lost its code");
            for follow_up in self.shell(&format!("cat $HOME/filed-{id}")).stdout.lines() {
                let was_named = self.shell(&format!("grep -qw {follow_up} $HOME/warned")).code == 0;
                assert!(has_code(follow_up) || was_named, "{follow_up} was lost");
            }
        }
        for (id, may_stay) in &self.dropped {
            assert_eq!(self.env.item(id)["status"], "archived", "{id}");
            assert!(*may_stay || !has_code(id), "{id} has left its code");
        }
        let said: BTreeSet<_> =
            self.said.iter().filter(|(id, _)| self.wanted.contains(id)).collect();
        for (id, words) in said {
            let heard = self.shell(&format!("grep -qF '{words}' $HOME/brief-{id}-*"));
            assert_eq!(heard.code, 0, "no agent of {id} heard {words}");
        }
        assert!(self.sprag("verify --since start"));
    }
}

fn live_through(seed: u64, steps: usize) {
    println!("seed {seed}");
    let env = TestEnv::project();
    env.home("agent", AGENT);
    env.home("act", HONEST);
    env.git(&["tag", "start"]);
    env.commit("A commit that may be amended");
    let random = Rng::with_seed(seed);
    let mut person =
        Person { env, random, wanted: Vec::new(), dropped: Vec::new(), said: Vec::new(), steps: 0 };
    while person.steps < steps {
        person.step();
    }
    person.finish();
    person.check();
}

#[test]
fn what_a_person_decided_holds() {
    for seed in 0..2 {
        live_through(seed, 16);
    }
}

#[test]
#[ignore = "takes minutes; bench/stress.sh runs it"]
fn full_size() {
    let first: u64 = std::env::var("SPRAG_SEED").map_or(0, |seed| seed.parse().unwrap());
    let fails = |seed: &u64| std::panic::catch_unwind(|| live_through(*seed, 24)).is_err();
    assert_eq!(Vec::from_iter((first..first + 30).filter(fails)), [0; 0]);
}

#[test]
fn an_item_that_has_closed_but_not_landed_can_be_sent_back() {
    let env = TestEnv::with_backlog(&["W-1"]);
    env.write("src/W-1.sh", "echo in the way\n");
    env.night(1, &["--into", "main"]);
    env.ok(&["reject", "W-1", "--reason", "Use printf"]);
    std::fs::remove_file(env.path("src/W-1.sh")).unwrap();
    env.act("W-1", "echo 'printf W-1' > src/W-1.sh; sprag note W-1 Done --resolves C-1");
    assert_eq!(super::outcomes(&env.night(0, &["--into", "main"])), ["W-1 landed 2"]);
    assert_eq!(env.read("src/W-1.sh"), "printf W-1\n");
}
