//! A person who files, runs, merges, comments, rejects and drops in a random order. Whatever sprag
//! accepted of that must hold once everything has been run and merged.

#![expect(clippy::print_stdout, reason = "a failure shows the steps that led to it")]

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::AGENT;
use crate::env::{Outcome, TestEnv};
use crate::web::Served;

/// Takes each route, answers every request, and asks a question or files more work if it was told to.
const HONEST: &str = r#"id=$SPRAG_ITEM; work=$(ls docs/work/WORK-$id-*)
fill() { grep -qF -- "$3" $1 || sed -i "/^## $2\$/a $3" $1; }
for request in $(grep -o 'id: C-[0-9]*' $work | cut -c5-); do
  sprag note $id Done --resolves $request
done
if rm "$HOME/ask-$id"; then sprag ask $id "Is $n right?"; fi
if grep -q '^category: epic' $work; then
  file=$(find docs -name "BREAKDOWN-$id-*")
  if ! grep -q '^### 2. Second' $file; then
    sed -i '/^## Out of Scope/,$d' $file
    printf '%s\n\n' '## Out of Scope' 'All else.' '## Open Questions' 'None.' \
      '## Acceptance' '- [ ] It runs (run: `sh src/greet.sh`)' '## Children' \
      '### 1. First' '- category: maintenance' 'A script.' '- [ ] One runs (run: `sh src/greet.sh`)' \
      '### 2. Second' '- after: 1' 'Another.' '- [ ] Two run (run: `sh src/greet.sh`)' >> $file
  fi
  sprag close --done --learned 'Two are enough.'
elif [ $SPRAG_ROLE = plan ]; then
  plan=$(ls docs/plans/*$id*)
  fill $plan 'Tests First' 'A new test looks for the script of this item in the folder of sources. It fails today, because nobody has written that script.'
  fill $plan 'Detailed Design' 'Add one script.'
  fill $plan 'Ground Truth Verification' "- [ ] It is there (run: \`sh tests/$id.sh\`)"
else
  is_feature=$(grep '^category: implementation' $work)
  echo "[ -e src/$id.sh ]" > tests/$id.sh
  if [ "$is_feature" ] && [ ! -e src/$id.sh ]; then sprag next $id; fi
  echo "echo $n" > src/$id.sh
  if rm "$HOME/split-$id"; then
    sprag new "Rest $n" --id F-${id#W-}x$n -c maintenance --spawned-by $id &&
      echo F-${id#W-}x$n >> "$HOME/filed-$id"
  fi
  if rm "$HOME/part-$id"; then sprag new "Part $n" --id P-${id#W-}x$n -c maintenance --parent $id; fi
  if [ "$is_feature" ]; then
    sprag next $id; fill $work Demo 'It ran.'; sprag close $id --done --learned 'One script is enough.'
  fi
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
    /// Each epic with the title of a child that a revision gave it.
    added: Vec<(String, String)>,
    /// The items that may close again with no session, and so hear no note.
    withdrawn: Vec<String>,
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
        let category =
            self.random.choice(["maintenance", "maintenance", "implementation", "epic"]).unwrap();
        let id = format!("{}-{}", if category == "epic" { "E" } else { "W" }, self.steps);
        let blocker = self.random.choice(&self.wanted).filter(|_| self.random.bool());
        let link = blocker.map(|id| format!("--blocked-by {id}")).unwrap_or_default();
        // A blocker that only the run has is refused.
        if self.sprag(&format!("new 'Item {id}' --body Wanted. --id {id} -c {category} {link}")) {
            self.wanted.push(id);
        }
    }

    /// Approves all that waits for it, and gives the IDs in the inbox.
    fn approve(&self, flag: &str) -> Vec<String> {
        let waiting = self.env.ids(&["inbox"]);
        for id in &waiting {
            let approve = format!("approve {id} {}", if id.starts_with('E') { flag } else { "" });
            // If the checkout has begun it too, sprag sends the person to the run's copy.
            self.sprag(&format!("{approve} || sprag -C ../repo.sprag-run/{id} {approve}"));
        }
        waiting
    }

    /// Adds a child to a breakdown that has made its children.
    fn revise(&mut self) {
        let epics = Vec::from_iter(self.wanted.iter().filter(|id| id.starts_with('E')));
        let Some(epic) = self.random.choice(epics) else { return };
        let (file, number) = (format!("docs/plans/BREAKDOWN-{epic}-*"), self.steps + 2);
        let child = format!(
            "### {number}. More {number}\n\n- category: maintenance\n\n- [ ] It is added (run: `true`)"
        );
        if self.take_work("git merge -q --no-edit sprag/landed")
            && self.sprag(&format!("enter {epic} breakdown --reason More"))
        {
            if self
                .shell(&format!(
                    "grep -q '^### 2. Second' {file} && echo '\n{child}' >> $(ls {file})"
                ))
                .code
                == 0
            {
                self.added.push((epic.clone(), format!("More {number}")));
            }
            self.sprag(&format!("release {epic}"));
        }
    }

    /// In between, an agent may begin on it and stop at a question.
    fn comment_and_withdraw(&mut self, id: &str) {
        let comment =
            json!({"action": "object", "id": id, "text": format!("Slip {}.", self.steps)});
        let is_made = Served::start(&self.env).attempt(comment);
        println!("comment on {id}, to be withdrawn: {is_made}");
        if !is_made {
            return;
        }
        let asked = self.env.ok(&["inbox"])["sent_back"].take();
        let mut requests = asked.as_array().into_iter().flatten();
        let Some(request) = requests.rfind(|it| it["id"] == id) else { return };
        if self.random.bool() {
            self.sprag(&format!(
                "run {id} --sessions 99 --command 'echo x > slip.txt; sprag ask $SPRAG_ITEM So?'"
            ));
        }
        let withdrawal = json!({"action": "withdraw", "id": id, "entry": request["entry"]});
        println!("withdrawn: {}", Served::start(&self.env).attempt(withdrawal));
        self.withdrawn.push(id.to_owned());
    }

    /// An epic's children are wanted too, once a run has filed them.
    fn adopt_children(&mut self) {
        for epic in self.wanted.clone().iter().filter(|id| id.starts_with('E')) {
            for child in self.env.ids(&["list", "--all", "--parent", epic]) {
                if !self.wanted.contains(&child) && self.dropped.iter().all(|(id, _)| *id != child)
                {
                    self.wanted.push(child);
                }
            }
        }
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
        match self.random.usize(..39) {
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
                    && !self.withdrawn.contains(&id)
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
            26 if self.is_open(&id) => drop(self.sprag(&format!(
                "start {id} --take && sprag release {id} && git add -A && git commit -qm Taken"
            ))),
            26..=31 => {
                let flag = if self.random.bool() { "--plans" } else { "" };
                self.run("");
                self.approve(flag);
                self.run("");
                self.adopt_children();
            }
            32 | 33 => self.revise(),
            34 | 35 => self.comment_and_withdraw(&id),
            36 => {
                if let Some((dropped, _)) = self.random.choice(&self.dropped) {
                    self.sprag(&format!("reject {dropped} --reason Out 2>> $HOME/warned"));
                }
            }
            _ => {
                let outcome = self.shell(&format!("sprag drop {id} --reason Unwanted"));
                if outcome.code == 0 {
                    self.wanted.retain(|other| *other != id);
                    let signs = ["takes out none of the code", "stay in the worktree"];
                    self.dropped
                        .push((id.clone(), signs.iter().any(|it| outcome.stderr.contains(it))));
                }
            }
        }
        if was_said {
            self.said.push((id, words));
        }
    }

    fn finish(&mut self) {
        self.shell("rm -f $HOME/ask-*");
        // Each item of a chain may wait for an approval of its own.
        let is_done = (0..12).any(|_| {
            for id in self.approve("--plans") {
                self.sprag(&format!("answer {id} Yes"));
            }
            self.run("")
        });
        assert!(is_done);
        assert!(self.take_work("git merge -q --no-edit sprag/landed"));
        self.adopt_children();
    }

    fn check(&self) {
        let has_code = |id: &str| self.env.path(&format!("src/{id}.sh")).exists();
        for id in &self.wanted {
            assert_eq!(self.env.item(id)["status"], "complete", "{id}");
            assert!(has_code(id) || id.starts_with('E'), "{id} has lost its code");
            for follow_up in self.shell(&format!("cat $HOME/filed-{id}")).stdout.lines() {
                let was_named = self.shell(&format!("grep -qw {follow_up} $HOME/warned")).code == 0;
                assert!(has_code(follow_up) || was_named, "{follow_up} was lost");
            }
        }
        for (id, may_stay) in &self.dropped {
            assert_eq!(self.env.item(id)["status"], "archived", "{id}");
            assert!(*may_stay || !has_code(id), "{id} has left its code");
        }
        for (epic, title) in self.added.iter().filter(|(epic, _)| self.wanted.contains(epic)) {
            let found = self.env.ids(&["list", "--all", "--parent", epic, title]);
            assert!(!found.is_empty(), "{epic} lacks {title}");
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
    let mut person = Person {
        env,
        random,
        wanted: Vec::new(),
        dropped: Vec::new(),
        said: Vec::new(),
        added: Vec::new(),
        withdrawn: Vec::new(),
        steps: 0,
    };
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
