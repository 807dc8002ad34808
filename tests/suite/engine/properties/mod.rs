//! Properties that hold for any input. They are seeded, so that a failure can be repeated.
//! `PROPTEST_CASES` sets how many cases each one runs.

mod checks;
mod collect;
mod columns;
mod comments;
mod extremes;
mod histories;
mod inputs;
mod knowledge;
mod manifests;
mod markdown;
mod mends;
mod parsers;

use acs::for_tests::config::Config;
use acs::for_tests::engine::{Overlay, Plan, Repo, Text};
use acs::for_tests::report::{self, Mode};
use acs::for_tests::run::{self, Request};
use proptest::prelude::*;
use proptest::test_runner::{self, RngSeed, TestCaseResult, TestRunner};

#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value) -> TestCaseResult) {
    let wanted = std::env::var("PROPTEST_CASES").ok();
    let mut runner = TestRunner::new(test_runner::Config {
        cases: wanted.map_or(cases, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 500,
        ..test_runner::Config::default()
    });
    if let Err(failure) = runner.run(&inputs, property) {
        panic!("{failure}");
    }
}

/// Checks `below` with these files written over it.
fn check_with(below: &dyn Repo, files: &[(&str, &[u8])]) -> Plan {
    let files = files
        .iter()
        .map(|(path, bytes)| ((*path).to_owned(), Some(bytes.to_vec())));
    let overlay = Overlay::new(below, files.collect());
    let plan = run::check_view(&overlay, &Config::default(), &Request::default()).unwrap();
    assert_sound(&overlay, &plan);
    plan
}

/// Nothing panicked, each finding points at its own text, and the plan can be reported.
fn assert_sound(repo: &dyn Repo, plan: &Plan) {
    assert_eq!(plan.crashes, []);
    for finding in plan.findings.iter().filter(|it| !it.span.is_empty()) {
        let text = Text::decode(repo.stored(&finding.file).unwrap());
        let marked = text.as_str().get(finding.span.clone());
        assert!(marked.is_some(), "{finding:?}");
        if finding.is_false() {
            assert_eq!(marked, Some(&*finding.claim));
        }
    }
    report::terminal(plan, true);
    report::markdown(plan, Mode::Pr);
    report::dry_run(plan, Some(plan), &report::Links::default());
}
