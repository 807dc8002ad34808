//! Long runs that print their results, started by name with `--ignored --nocapture`.
//!
//! They run the binary in `ACS_TEST_BINARY`, or else the one that cargo built for the tests.

mod benchmarks;
mod ceiling;
mod intake;
mod real_clone;
mod real_sweep;
mod soak;

use std::time::Duration;

use acs::for_tests::store::{QueueCounts, Store};

use crate::support::driver::{Backend, Scene, Server, block_on, wait_for};
use crate::support::github::GitHub;

fn started(github: &GitHub, backend: Backend, variables: &[(&str, &str)]) -> Server {
    let mut server = Server::new(github, backend);
    server.set(variables);
    server.start();
    github.set_hook(&format!("{}/webhook", server.url()));
    server
}

fn scene(backend: Backend, variables: &[(&str, &str)]) -> Scene {
    let github = GitHub::start();
    let server = started(&github, backend, variables);
    let store = server.open_store();
    Scene {
        server,
        store,
        github,
    }
}

/// Puts every later temporary folder in memory, if there is room. On some disks, deleting a
/// thousand small repositories takes longer than the run.
fn keep_files_in_memory() {
    let listing = std::process::Command::new("df")
        .args(["-Pk", "/dev/shm"])
        .output();
    let listing = String::from_utf8_lossy(&listing.unwrap().stdout).into_owned();
    let free_kilobytes = listing
        .split_whitespace()
        .nth_back(2)
        .and_then(|free| free.parse().ok());
    if free_kilobytes > Some(1_000_000_u64) {
        let _ = tempfile::env::override_temp_dir("/dev/shm".as_ref());
    }
}

/// Waits until no job is left to run, for as long as the queue keeps moving, at little cost to the machine.
fn drain(store: &Store) {
    let counts = || block_on(store.queue_counts()).unwrap();
    let mut last = counts();
    while last
        != (QueueCounts {
            failed: last.failed,
            ..QueueCounts::default()
        })
    {
        std::thread::sleep(Duration::from_millis(100));
        wait_for("the queue to move", || {
            let now = counts();
            std::mem::replace(&mut last, now) != now
        });
    }
}

/// A context file that names these modules, one to a line from line 5, and the modules.
fn project(modules: usize) -> Vec<(String, String)> {
    let line = |index| format!("- Job {index} is done in `{}`.\n", module(index));
    let context = format!(
        "# Project\n\n## Layout\n\n{}",
        (0..modules).map(line).collect::<String>()
    );
    let code = (0..modules).map(|index| {
        (
            module(index),
            format!("def job_{index}():\n    return {index}\n"),
        )
    });
    code.chain([("AGENTS.md".to_owned(), context)]).collect()
}

fn module(index: usize) -> String {
    format!("src/job_{index}.py")
}

fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files
        .iter()
        .map(|(path, text)| (path.as_str(), text.as_str()))
        .collect()
}

#[test]
#[ignore = "a benchmark"]
fn behind_four_heavy_jobs() {
    let waited = super::bounds::wait_behind_four_heavy_jobs();
    eprintln!("The ordinary pull request was checked after {waited:.1?}");
    assert!(waited < Duration::from_secs(60));
}
