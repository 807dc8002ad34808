//! A panic while one file is checked. It comes from a repository that panics at a chosen question.

use acs::for_tests::cli;
use acs::for_tests::config::Config;
use acs::for_tests::delivery::{Audience, Conclusion, branch_check, change_check};
use acs::for_tests::engine::repo::{Change, Commit, Entry, ObjectId, Past, Tree, Unreadable};
use acs::for_tests::engine::{Plan, Repo};
use acs::for_tests::git::{Git, View};
use acs::for_tests::report::{self, Mode};
use acs::for_tests::run::{self, Request};
use acs::for_tests::workflows::context;

use crate::support::repo::{Run, TestRepo, isolated};
use crate::support::shop::{CART, assert_has, guide, healthy};

/// Panics when it is asked for today's content of `file`, or with `in_history` for an earlier one.
struct Trapped<'a> {
    below: &'a dyn Repo,
    file: &'a str,
    in_history: bool,
}

impl Repo for Trapped<'_> {
    fn stored(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        assert!(self.in_history || path != self.file, "the trap");
        self.below.stored(path)
    }

    fn id_at(&self, age: usize, path: &str) -> Option<ObjectId> {
        assert!(!self.in_history || path != self.file, "the trap");
        self.below.id_at(age, path)
    }

    fn name(&self) -> &str {
        self.below.name()
    }

    fn tree(&self) -> &Tree {
        self.below.tree()
    }

    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        self.below.blob(id)
    }

    fn commit(&self, age: usize) -> Option<&Commit> {
        self.below.commit(age)
    }

    fn message(&self, age: usize) -> Option<String> {
        self.below.message(age)
    }

    fn changes(&self, age: usize) -> Option<&[Change]> {
        self.below.changes(age)
    }

    fn entries_at(&self, age: usize, path: &str) -> Option<Vec<Entry>> {
        self.below.entries_at(age, path)
    }

    fn outdated(&self, age: usize) -> Option<Vec<Entry>> {
        self.below.outdated(age)
    }

    fn past(&self) -> Past {
        self.below.past()
    }

    fn at(&self, age: usize) -> Option<Box<dyn Repo + '_>> {
        self.below.at(age)
    }

    fn history_ran_out(&self) -> bool {
        self.below.history_ran_out()
    }
}

fn trapped<'a>(below: &'a View, file: &'a str, in_history: bool) -> Trapped<'a> {
    Trapped {
        below,
        file,
        in_history,
    }
}

fn check(repo: &TestRepo, file: &str, in_history: bool) -> Plan {
    let view = Git::open(repo.path()).unwrap().commit("HEAD").unwrap();
    let view = trapped(&view, file, in_history);
    run::check_view(&view, &Config::default(), &Request::default()).unwrap()
}

fn crashed(plan: &Plan) -> Vec<Option<&str>> {
    plan.crashes.iter().map(|it| it.file.as_deref()).collect()
}

fn edited(plan: &Plan) -> Vec<&str> {
    plan.changes.writes.iter().map(|it| &*it.path).collect()
}

const RULE: &str = ".claude/rules/totals.md";

/// CLAUDE.md and a rule both name a file that has been renamed.
fn drifted() -> TestRepo {
    let rule = (RULE, "Totals are in `src/cart.py`.\n");
    let repo = TestRepo::with(&[("CLAUDE.md", &guide()), rule, CART]);
    repo.commit_rename("src/cart.py", "src/basket.py");
    repo
}

#[test]
fn a_crash_in_reading_a_file_or_in_its_claims_leaves_the_others_checked() {
    let repo = drifted();
    assert_eq!(edited(&check(&repo, "", false)), [RULE, "CLAUDE.md"]);
    for in_history in [false, true] {
        let plan = check(&repo, RULE, in_history);
        assert!(crashed(&plan).contains(&Some(RULE)));
        assert_eq!(edited(&plan), ["CLAUDE.md"]);
        assert_eq!(cli::exit_code(&plan), 1);
        assert_has(
            &report::dry_run(&plan, None, &report::Links::default()),
            "totals.md was not fully checked because of an internal error. This is a bug in acs; please report it",
        );
    }
}

#[test]
fn a_crash_in_a_lint_keeps_the_false_claims_and_makes_no_edit() {
    let repo = drifted();
    // Only a lint asks how the source is written.
    let text = guide() + "\nUse single quotes.\n";
    repo.commit_files(&[("CLAUDE.md", &text), ("src/tax.py", "RATE = 'low'\n")]);
    let plan = check(&repo, "src/tax.py", false);
    assert!(crashed(&plan).contains(&Some("CLAUDE.md")));
    assert!(plan.false_claims().any(|it| it.file == "CLAUDE.md"));
    assert!(!edited(&plan).contains(&"CLAUDE.md"));
}

#[test]
fn a_crash_in_the_only_file_is_neither_health_nor_a_lack_of_files() {
    let plan = check(&healthy(), "CLAUDE.md", false);
    assert_eq!(cli::exit_code(&plan), 2);
    let json = report::json(&plan);
    assert_eq!(json["result"], "incomplete");
    assert_eq!(json["crashes"][0]["file"], "CLAUDE.md");
    assert!(json["skeleton"].is_null());
    assert_has(&report::terminal(&plan, false), "The check is incomplete");
    assert_has(
        &report::markdown(&plan, Mode::DryRun),
        "**Result:** incomplete",
    );
    let check = branch_check(&plan, &Config::default(), &Audience::default());
    assert_eq!(check.conclusion, Conclusion::Neutral);
    assert_has(&check.summary, "CLAUDE.md was not fully checked");
}

#[test]
fn a_crash_at_the_base_does_not_blame_the_change() {
    let repo = healthy();
    repo.commit_rename("src/cart.py", "src/basket.py");
    let git = Git::open(repo.path()).unwrap();
    let [head, base] = ["HEAD", "HEAD~"].map(|rev| git.commit(rev).unwrap());
    let head = head.into_change_from(&base);
    let compare = |file| {
        let options = context::Options {
            base: Some(&trapped(&base, file, false)),
            ..Default::default()
        };
        context::check(&head, &options).unwrap()
    };
    assert_eq!(cli::exit_code(&compare("")), 1);
    let plan = compare("CLAUDE.md");
    assert_eq!(crashed(&plan), [Some("CLAUDE.md")]);
    assert_eq!(cli::exit_code(&plan), 0);
    let check = change_check(&plan, &Config::default(), &Audience::default());
    assert_eq!(check.conclusion, Conclusion::Neutral);
    assert_eq!(check.title, "Not fully checked");
}

/// The hook belongs to the whole process, so the test runs itself in another.
#[test]
fn a_panic_is_an_error_and_prints_nothing() {
    if std::env::var_os("AS_CHILD").is_some() {
        let error = cli::guard::<()>(|| panic!("the trap")).unwrap_err();
        return eprint!("{error}");
    }
    let program = std::env::current_exe().unwrap();
    let run = |backtrace| {
        let mut child = isolated(program.to_str().unwrap(), &std::env::temp_dir());
        child.args(["a_panic_is_an_error_and_prints_nothing", "--nocapture"]);
        child.envs([("AS_CHILD", "1"), ("RUST_BACKTRACE", backtrace)]);
        Run::from(child.output().unwrap()).stderr
    };
    assert_eq!(
        run("0"),
        "an internal error stopped the run. This is a bug in acs; please report it"
    );
    assert_has(&run("1"), "the trap");
}
