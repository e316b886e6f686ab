//! A small shell project under sprag, and the honest work that carries an item along its route.

use serde_json::Value;

use crate::env::TestEnv;

/// Runs every script in `tests/`, and counts its own runs in a file outside the repository.
const RUNNER: &str = r#"echo run >> "$HOME/runs"
status=0
for test in tests/*.sh; do sh "$test" || { echo "FAIL $test"; status=1; }; done
exit $status
"#;
pub const NEW_TEST: &str = "[ \"$(sh src/greet.sh Ada)\" = \"Hello, Ada\" ]\n";
pub const OLD_CODE: &str = "echo \"Hello, world\"\n";
pub const NEW_CODE: &str = "echo \"Hello, ${1:-world}\"\n";

impl TestEnv {
    /// `src/greet.sh` with one passing test, initialised and committed.
    pub fn project() -> Self {
        let env = Self::git_only();
        env.write("src/greet.sh", OLD_CODE);
        env.write("tests/default.sh", "[ \"$(sh src/greet.sh)\" = \"Hello, world\" ]\n");
        env.write("run.sh", RUNNER);
        env.ok(&["init", "--test", "sh run.sh"]);
        env.commit("start");
        env
    }

    /// How often the project's test command has run.
    pub fn runs(&self) -> usize {
        std::fs::read_to_string(self.outside("home/runs")).map_or(0, |log| log.lines().count())
    }

    /// As if the suite had been too slow to run on entry.
    pub fn forget_runs(&self) {
        for folder in ["runs", "base-runs"] {
            let _ = std::fs::remove_dir_all(self.path(&format!(".sprag/local/{folder}")));
        }
    }

    /// Creates an item with this ID, titled after it.
    #[track_caller]
    pub fn add(&self, id: &str, flags: &[&str]) -> Value {
        self.ok(&[&["new", &format!("Item {id}"), "--id", id], flags].concat())
    }

    #[track_caller]
    pub fn start_maintenance(&self, id: &str) -> Value {
        self.add(id, &["--category", "maintenance", "--start"])
    }

    #[track_caller]
    pub fn item(&self, id: &str) -> Value {
        self.ok(&["show", id])["item"].take()
    }

    /// `plan`, or `implement:tests`.
    #[track_caller]
    pub fn place(&self, id: &str) -> String {
        let item = self.item(id);
        let parts = ["current_node", "current_phase"].map(|key| item[key].as_str());
        parts.into_iter().flatten().collect::<Vec<_>>().join(":")
    }

    #[track_caller]
    pub fn work_file(&self, id: &str) -> String {
        self.item(id)["path"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn document(&self, id: &str, kind: &str) -> String {
        self.item(id)["cycle_docs"][kind].as_str().unwrap().to_owned()
    }

    /// Writes `text` under a heading.
    #[track_caller]
    pub fn fill(&self, path: &str, heading: &str, text: &str) {
        self.edit(path, &format!("## {heading}\n"), &format!("## {heading}\n\n{text}\n"));
    }

    pub fn tick(&self, path: &str) {
        self.write(path, self.read(path).replace("[ ]", "[x]"));
    }

    #[track_caller]
    pub fn write_plan(&self, id: &str) -> String {
        let plan = self.document(id, "plan");
        let tests = "A new test calls the code with a name and expects to be greeted by it. It fails today because the argument is ignored.";
        self.fill(&plan, "Tests First", tests);
        self.fill(&plan, "Detailed Design", "Use the first argument, with a default.");
        self.fill(&plan, "Ground Truth Verification", "- [ ] a name is greeted");
        plan
    }

    /// A new item, planned and approved, in `implement:tests`.
    #[track_caller]
    pub fn item_in_tests(&self, id: &str) {
        self.item_in_tests_with(id, "");
    }

    /// The same, with more lines of front matter in its plan.
    #[track_caller]
    pub fn item_in_tests_with(&self, id: &str, terms: &str) {
        self.add(id, &["--start"]);
        let plan = self.write_plan(id);
        self.edit(&plan, "status: draft\n", &format!("status: draft\n{terms}"));
        self.ok(&["approve", id]);
        self.ok(&["next", id]);
    }

    #[track_caller]
    pub fn item_in_code(&self, id: &str) {
        self.item_in_tests(id);
        self.write("tests/name.sh", NEW_TEST);
        self.ok(&["next", id]);
    }

    #[track_caller]
    pub fn item_in_check(&self, id: &str) {
        self.item_in_code(id);
        self.write("src/greet.sh", NEW_CODE);
        self.ok(&["next", id]);
    }

    /// A new item in `close`, with nothing left but to close it.
    #[track_caller]
    pub fn item_in_close(&self, id: &str) {
        self.item_in_check(id);
        self.finish_documents(id);
    }

    /// Does the paperwork of `check` and `close` for an item whose tests pass.
    #[track_caller]
    pub fn finish_documents(&self, id: &str) {
        let work = self.work_file(id);
        self.fill(&work, "Demo", "Ran it with a name and was greeted.");
        self.tick(&self.document(id, "plan"));
        self.ok(&["next", id]);
        self.tick(&work);
        self.fill(&work, "Learned", "The default must stay.");
    }

    /// Runs a command that a gate must refuse, and returns the names of the unmet criteria.
    #[track_caller]
    pub fn refused(&self, args: &[&str]) -> Vec<String> {
        let answer = self.exits(1, args);
        let criteria =
            answer["gate"]["criteria"].as_array().unwrap_or_else(|| panic!("no gate: {answer:#}"));
        criteria
            .iter()
            .filter(|c| c["passed"] == false)
            .map(|c| c["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The IDs that a listing command gives, in order.
    #[track_caller]
    pub fn ids(&self, args: &[&str]) -> Vec<String> {
        self.ok(args)["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["id"].as_str().unwrap().to_owned())
            .collect()
    }
}
