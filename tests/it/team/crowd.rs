//! Fixtures for several actors: worktrees, clones, and commands that start together.

use std::sync::Barrier;

use serde_json::Value;

use crate::env::{Outcome, TestEnv};

impl TestEnv {
    /// An initialised project whose tests always pass, with these items in the backlog, committed.
    pub fn with_chores(ids: &[&str]) -> Self {
        let env = Self::git_only();
        env.ok(&["init", "--test", "true"]);
        for id in ids {
            env.add_chore(id, &[]);
        }
        env.commit("start");
        env
    }

    /// An item on the route that has no document to fill.
    #[track_caller]
    pub fn add_chore(&self, id: &str, flags: &[&str]) {
        self.add(id, &[&["--category", "maintenance"], flags].concat());
    }

    pub fn as_actor(&self, name: &str) -> Self {
        self.with_var("SPRAG_ACTOR", name)
    }

    pub fn at_time(&self, instant: &str) -> Self {
        self.with_var("SPRAG_NOW", instant)
    }

    /// A new worktree, whose branch and actor have this name.
    #[track_caller]
    pub fn worktree_for(&self, name: &str) -> Self {
        let path = self.outside(name);
        self.git(&["worktree", "add", "-q", "-b", name, path.to_str().unwrap()]);
        self.at(path).as_actor(name)
    }

    /// A clone of `url`, whose actor has this name.
    #[track_caller]
    pub fn clone_for(&self, name: &str, url: &str) -> Self {
        let path = self.outside(name);
        self.git(&["clone", "-q", url, path.to_str().unwrap()]);
        self.at(path).as_actor(name)
    }

    /// Sets `claims.remote`, and returns the path of a bare copy of this repository.
    #[track_caller]
    pub fn hub(&self) -> String {
        self.ok(&["config", "claims.remote", "origin"]);
        self.commit("share claims");
        let path = self.outside("hub.git").display().to_string();
        self.git(&["clone", "-q", "--bare", ".", &path]);
        path
    }

    /// Starts an item, writes a file for it, closes it and commits.
    #[track_caller]
    pub fn do_chore(&self, id: &str) {
        self.ok(&["start", id]);
        self.write(&format!("done/{id}"), id);
        self.ok(&["close", id]);
        self.commit(id);
    }

    /// Runs a command that must fail with this status and error code, and returns the error.
    #[track_caller]
    pub fn fails_with(&self, status: i32, code: &str, args: &[&str]) -> Value {
        let error = self.exits(status, args)["error"].take();
        assert_eq!(error["code"], code, "{error:#}");
        error
    }
}

/// Runs `work` for every actor, each on its own thread, from one starting line.
pub fn together<T: Send>(actors: &[TestEnv], work: impl Fn(usize, &TestEnv) -> T + Sync) -> Vec<T> {
    let line = Barrier::new(actors.len());
    std::thread::scope(|scope| {
        let start = |(number, actor)| {
            let (line, work) = (&line, &work);
            scope.spawn(move || {
                line.wait();
                work(number, actor)
            })
        };
        let threads: Vec<_> = actors.iter().enumerate().map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Lets all claim one item. Exactly one must win, and the others be told who. Returns the winner.
#[track_caller]
pub fn race_for(actors: &[TestEnv], id: &str) -> usize {
    let outcomes = together(actors, |_, actor| actor.sprag(&["--json", "start", id]));
    let winners: Vec<usize> = (0..actors.len()).filter(|&at| outcomes[at].code == 0).collect();
    assert_eq!(winners.len(), 1, "{outcomes:#?}");
    let holder = outcomes[winners[0]].json()["actor"].as_str().unwrap().to_owned();
    for lost in outcomes.into_iter().filter(|outcome: &Outcome| outcome.code != 0) {
        lost.expect(1).says(&format!("{id} is held by {holder}"));
    }
    winners[0]
}
