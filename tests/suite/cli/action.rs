//! The Action's scripts, run as a runner would run them.

use std::path::Path;

use crate::support::repo::{Run, TestRepo, git, isolated};
use crate::support::shop::{CART, assert_has, healthy};

fn script(name: &str, folder: &Path, variables: &[(&str, &str)]) -> Run {
    let action = env!("CARGO_MANIFEST_DIR");
    let binaries = Path::new(env!("CARGO_BIN_EXE_acs")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut bash = isolated("bash", folder);
    bash.arg(format!("{action}/.github/action/{name}"))
        .envs([("GITHUB_ACTION_PATH", action), ("PATH", &path)])
        .envs(variables.iter().copied());
    bash.output().unwrap().into()
}

#[test]
fn installs_only_an_archive_that_matches_its_checksum() {
    let release = TestRepo::empty();
    let folder = format!("v{}", env!("CARGO_PKG_VERSION"));
    release.write(&format!("{folder}/acs"), "the binary");
    let archive = "acs-x86_64-unknown-linux-gnu.tar.gz";
    let pack = format!(
        "cd {folder} && tar -czf {archive} acs && (sha256sum {archive} || shasum -a 256 {archive}) >SHA256SUMS"
    );
    assert!(
        isolated("bash", release.path())
            .args(["-c", &pack])
            .status()
            .unwrap()
            .success()
    );
    let root = release.path().to_str().unwrap();
    let install = |system| {
        let variables = [
            ("RUNNER_OS", system),
            ("RUNNER_ARCH", "X64"),
            ("RUNNER_TEMP", root),
            ("RELEASES", &format!("file://{root}")),
            ("GITHUB_PATH", &format!("{root}/path")),
        ];
        script("install.sh", release.path(), &variables)
    };
    assert_eq!(install("Linux").code, 0);
    let installed = release.read("path");
    assert_eq!(
        release.read(&format!("{}/acs", installed.trim())),
        "the binary"
    );

    // A private release is not at its address, and `gh` asks the API for it.
    let gh = format!(
        "#!/bin/sh\n[ \"$GH_TOKEN $5\" = 'secret file:///none' ] && cp \"{root}/$3/$7\" .\n"
    );
    release.write("bin/gh", gh);
    let runnable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(release.path().join("bin/gh"), runnable).unwrap();
    for (token, code) in [("", 2), ("wrong", 2), ("secret", 0)] {
        let variables = [
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
            ("RUNNER_TEMP", root),
            ("RELEASES", "file:///none/releases/download"),
            ("GITHUB_PATH", &format!("{root}/private-path")),
            (
                "PATH",
                &format!("{root}/bin:{}", std::env::var("PATH").unwrap()),
            ),
            ("TOKEN", token),
        ];
        let run = script("install.sh", release.path(), &variables);
        assert_eq!(run.code, code, "{run:#?}");
    }

    release.write(&format!("{folder}/{archive}"), "something else");
    assert_has(&install("Linux").stdout, "does not match its checksum");
    assert_has(&install("Windows").stdout, "no binary for Windows");
    assert_eq!(release.read("path"), installed);
}

#[test]
fn checks_a_checkout_of_depth_one_on_every_kind_of_event() {
    let origin = healthy();
    let base = origin.git(&["rev-parse", "HEAD"]);
    origin.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    origin.git(&["switch", "-qc", "topic"]);
    origin.commit_rename(CART.0, "src/basket.py");
    origin.commit("More work");
    origin.git(&["switch", "-qc", "trial", "main"]);
    origin.git(&["merge", "-q", "--no-ff", "--no-edit", "topic"]);
    let trial = origin.git(&["rev-parse", "HEAD"]);
    for (number, (branch, event, input, event_base, introduced)) in [
        ("trial", "pull_request", "", base.as_str(), true),
        ("topic", "pull_request", "", &base, true),
        ("topic", "push", "origin/main", "", true),
        ("trial", "push", "", "", false),
    ]
    .into_iter()
    .enumerate()
    {
        let checkout = origin.path().with_file_name(number.to_string());
        let url = format!("file://{}", origin.path().display());
        git(
            origin.path(),
            &[
                "clone",
                "-q",
                "--depth=1",
                "-b",
                branch,
                &url,
                checkout.to_str().unwrap(),
            ],
        );
        let variables = [
            ("GITHUB_EVENT_NAME", event),
            ("GITHUB_SHA", &trial),
            ("BASE", input),
            ("EVENT_BASE", event_base),
            ("GITHUB_STEP_SUMMARY", ".git/summary"),
            ("SARIF_FILE", ".git/sarif"),
        ];
        let run = script("check.sh", &checkout, &variables);
        assert_eq!(run.code, 1, "{run:#?}");
        assert!(
            run.stdout.starts_with("::error file=CLAUDE.md,line=7,"),
            "{run:#?}"
        );
        assert_eq!(run.stdout.contains("1 introduced"), introduced, "{run:#?}");
        for file in ["summary", "sarif"] {
            let written = std::fs::read_to_string(checkout.join(".git").join(file));
            assert_has(&written.unwrap(), "src/basket.py");
        }
    }
}

fn project_file(path: &str) -> serde_json::Value {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
    serde_saphyr::from_str(&text.unwrap()).unwrap()
}

#[test]
fn linux_releases_get_their_old_glibc_from_a_container_and_not_from_a_retired_runner() {
    let workflow = project_file(".github/workflows/release.yml");
    assert!(!workflow.to_string().contains("ubuntu-22.04"));
    let builds = workflow["jobs"]["binary"]["strategy"]["matrix"]["include"].as_array();
    let is_linux = |build: &&serde_json::Value| build["target"].to_string().contains("linux");
    let containers = builds
        .unwrap()
        .iter()
        .filter(is_linux)
        .map(|build| build["container"].is_string());
    assert_eq!(Vec::from_iter(containers), [true; 2]);
}

#[test]
fn the_pre_commit_hook_asks_for_a_rust_that_builds_the_crate() {
    let version = &project_file(".pre-commit-hooks.yaml")[0]["language_version"];
    let version = version.as_str().expect("a version");
    assert!(
        version.starts_with(env!("CARGO_PKG_RUST_VERSION")),
        "{version}"
    );
}
