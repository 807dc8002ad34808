//! Long runs that print their results, started by name with `--ignored --nocapture`.
//!
//! They run the binary in `ACS_TEST_BINARY`, or else the one that cargo built for the tests.

mod benchmarks;
mod intake;
mod real_clone;
mod soak;

use crate::support::driver::{Backend, Scene, Server};
use crate::support::github::GitHub;

fn scene(backend: Backend, variables: &[(&str, &str)]) -> Scene {
    let github = GitHub::start();
    let mut server = Server::new(&github, backend);
    if let Some(binary) = std::env::var_os("ACS_TEST_BINARY") {
        server.binary = std::fs::canonicalize(binary).expect("ACS_TEST_BINARY");
    }
    server.set(variables);
    server.start();
    github.set_hook(&format!("{}/webhook", server.url()));
    let store = server.open_store();
    Scene {
        server,
        store,
        github,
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
