//! One `acs serve` process.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;

use acs::for_tests::store::Store;
use serde_json::Value;
use tempfile::TempDir;

use super::{Backend, Database, wait_for};
use crate::support::github::{APP_ID, GitHub, PRIVATE_KEY, WEBHOOK_SECRET};
use crate::support::repo::{Run, isolated};

pub struct Server {
    pub binary: PathBuf,
    /// Read at each start. An empty value unsets a variable.
    pub env: BTreeMap<String, String>,
    process: Option<Child>,
    url: String,
    folder: TempDir,
    database: Arc<Database>,
}

impl Server {
    /// Not started yet. It has credentials, no timer and no write pacing.
    pub fn new(github: &GitHub, backend: Backend) -> Self {
        let database = Database::new(backend);
        let env = [
            ("ACS_APP_ID", APP_ID.to_string()),
            ("ACS_PRIVATE_KEY", PRIVATE_KEY.to_owned()),
            ("ACS_WEBHOOK_SECRET", WEBHOOK_SECRET.to_owned()),
            ("ACS_GITHUB_API_URL", github.api_url()),
            ("ACS_DATABASE_URL", database.url().unwrap_or_default()),
            ("ACS_DATA_DIR", "data".to_owned()),
            ("ACS_LISTEN", "127.0.0.1:0".to_owned()),
            ("ACS_SCHEDULE", "off".to_owned()),
            ("ACS_WRITES_PER_MINUTE", "0".to_owned()),
        ];
        Self {
            binary: crate::support::binary(),
            env: env.map(|(name, value)| (name.to_owned(), value)).into(),
            process: None,
            url: String::new(),
            folder: TempDir::new().unwrap(),
            database: Arc::new(database),
        }
    }

    /// Another machine with the same settings and the same PostgreSQL, not started yet.
    pub fn sibling(&self) -> Self {
        Self {
            binary: self.binary.clone(),
            env: self.env.clone(),
            process: None,
            url: String::new(),
            folder: TempDir::new().unwrap(),
            database: self.database.clone(),
        }
    }

    pub fn set(&mut self, variables: &[(&str, &str)]) {
        let owned = variables
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()));
        self.env.extend(owned);
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = isolated(self.binary.to_str().unwrap(), self.folder.path());
        command.args(args).envs(&self.env);
        command
    }

    /// Starts the process without waiting for it.
    pub fn spawn(&mut self) {
        assert!(self.process.is_none(), "the server is running");
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.folder.path().join("log"))
            .unwrap();
        let process = self
            .command(&["serve"])
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        self.process = Some(process.unwrap());
    }

    /// Returns once it takes deliveries, on a new port each time.
    pub fn start(&mut self) {
        let earlier = self.logged("listening").len();
        self.spawn();
        let mut listening = None;
        wait_for("the server to listen", || {
            self.assert_running();
            listening = self.logged("listening").into_iter().nth(earlier);
            listening.is_some()
        });
        self.url = format!("http://{}", listening.unwrap()["address"].as_str().unwrap());
    }

    /// For settings that must stop the start.
    pub fn fail_to_start(&self) -> Run {
        self.run(&["serve"])
    }

    /// Runs any command to its end, with this server's variables and folder.
    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    pub fn assert_running(&mut self) {
        let exit = self.process.as_mut().unwrap().try_wait().unwrap();
        assert_eq!(exit, None, "the server has exited");
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().id()
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// The server's own database. Use it through `block_on`.
    pub fn open_store(&self) -> Store {
        self.database.open(&self.data_dir())
    }

    /// Changes the database behind the server's back.
    pub fn execute(&self, sql: &str) {
        self.database.execute(&self.data_dir(), sql.to_owned());
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// Sends a signal such as `TERM`.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.pid());
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        self.process.take().unwrap().wait().unwrap()
    }

    /// All that it has printed, over all its starts.
    pub fn log(&self) -> String {
        let bytes = fs::read(self.folder.path().join("log")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The log's entries with this message.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let log = self.log();
        let lines = log.lines().filter(|line| line.contains(message));
        let entries = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        entries
            .filter(|entry| entry["message"] == message)
            .collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!(
                "The server's log ends:\n{}",
                lines[lines.len().saturating_sub(25)..].join("\n")
            );
        }
    }
}
