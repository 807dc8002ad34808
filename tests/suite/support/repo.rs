//! Builds real git repositories and runs the real binary in them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct TestRepo {
    root: PathBuf,
    _folder: TempDir,
}

/// What one run of `acs` printed.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().expect("acs was killed by a signal"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

/// A program that sees none of the developer's git settings or tokens.
pub fn isolated(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_AUTHOR_NAME", "test")
        .env("GIT_AUTHOR_EMAIL", "test@example.com")
        .env("GIT_COMMITTER_NAME", "test")
        .env("GIT_COMMITTER_EMAIL", "test@example.com");
    command
}

/// Runs git, which must succeed, and returns its trimmed output.
pub fn git(folder: &Path, args: &[&str]) -> String {
    let run = Run::from(isolated("git", folder).args(args).output().unwrap());
    assert_eq!(run.code, 0, "git {args:?}: {}", run.stderr);
    run.stdout.trim_end().to_owned()
}

impl TestRepo {
    /// A repository in a folder named `shop`, on `main`, with no commit.
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("shop");
        fs::create_dir(&root).unwrap();
        git(&root, &["init", "-q", "-b", "main"]);
        Self {
            root,
            _folder: folder,
        }
    }

    /// A repository whose first commit holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        repo.commit_files(files);
        repo
    }

    pub fn path(&self) -> &Path {
        &self.root
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn git(&self, args: &[&str]) -> String {
        git(&self.root, args)
    }

    /// Commits everything in the work tree and returns the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn commit_files(&self, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.write(path, content);
        }
        self.commit("Write files")
    }

    pub fn commit_rename(&self, from: &str, to: &str) -> String {
        fs::create_dir_all(self.root.join(to).parent().unwrap()).unwrap();
        self.git(&["mv", from, to]);
        self.commit("Rename")
    }

    pub fn commit_removal(&self, path: &str) -> String {
        self.git(&["rm", "-qr", path]);
        self.commit("Remove")
    }

    /// The binary, ready to run here, for tests that set variables or input.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = isolated(super::binary().to_str().unwrap(), &self.root);
        command.args(args);
        command
    }

    pub fn acs(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    /// Every finding of `acs check` with these arguments.
    pub fn findings(&self, args: &[&str]) -> Vec<Value> {
        let run = self.acs(&[&["check", "--format", "json"], args].concat());
        assert!(run.code < 2, "{run:#?}");
        run.json()["findings"].as_array().unwrap().clone()
    }

    /// The wrong and stale claims in the work tree, each as `claim` or `claim -> fix`.
    pub fn false_claims(&self) -> Vec<String> {
        self.findings(&[])
            .iter()
            .filter(|finding| finding["status"] == "wrong" || finding["status"] == "stale")
            .map(|finding| {
                let claim = finding["claim"].as_str().unwrap();
                match finding["proposed_fix"].as_str() {
                    Some(fix) => format!("{claim} -> {fix}"),
                    None => claim.to_owned(),
                }
            })
            .collect()
    }
}
