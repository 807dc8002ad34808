//! The log of requests, and the writes that a test expects.

use std::io::Write as _;

use serde::Serialize;
use serde_json::Value;

use super::GitHub;

#[derive(Clone, Debug, Serialize)]
pub struct Request {
    pub method: String,
    /// As sent, without `/api/v3` and the query.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub body: Value,
    /// 0 until it is answered.
    pub status: u16,
    /// The caller's login; empty without valid credentials.
    pub caller: String,
    pub is_git: bool,
    /// Set when the request changed something, even if a fault then hid the answer.
    pub write: Option<Write>,
    #[serde(skip)]
    pub at: std::time::Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Write {
    CheckRun,
    /// Made, edited or deleted, on an issue or in a pull request's conversation.
    Comment,
    Reaction,
    /// A review or a review comment.
    Review,
    /// A blob, a tree or a commit.
    Commit,
    /// Created, moved or deleted.
    Branch,
    /// Opened, edited or closed, or given labels or reviewers.
    Pull,
    /// Opened, edited or closed.
    Issue,
}

impl Write {
    pub const ANY: &[Self] = &[
        Self::CheckRun,
        Self::Comment,
        Self::Reaction,
        Self::Review,
        Self::Commit,
        Self::Branch,
        Self::Pull,
        Self::Issue,
    ];
}

impl GitHub {
    /// From now on the bot may make these writes and no others. At first it may make none.
    pub fn expect(&self, writes: &[Write]) {
        self.world.lock().expected_writes = writes.to_vec();
    }

    /// Every request so far, git's included, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.world.lock().requests.clone()
    }

    /// The requests that changed something.
    pub fn writes(&self) -> Vec<Request> {
        let world = self.world.lock();
        let writes = world.requests.iter().filter(|found| found.write.is_some());
        writes.cloned().collect()
    }

    /// How many requests had this method and this text in their path.
    pub fn count(&self, method: &str, path_part: &str) -> usize {
        let world = self.world.lock();
        let matches = |found: &&Request| found.method == method && found.path.contains(path_part);
        world.requests.iter().filter(matches).count()
    }
}

/// What a test adds to the API's address to make it wrong on purpose.
pub const WRONG_ROOT: &str = "/elsewhere";

/// With `ACS_TEST_REQUESTS_DIR` set, keeps the product's API requests for validation against
/// GitHub's OpenAPI description. The fake's own tests send bad requests on purpose.
pub fn export(requests: &[Request]) {
    let Some(folder) = std::env::var_os("ACS_TEST_REQUESTS_DIR") else {
        return;
    };
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("unnamed");
    if test.starts_with("github::fake::") {
        return;
    }
    std::fs::create_dir_all(&folder).unwrap();
    let prefix = format!("{}-", test.replace("::", "."));
    let file = (tempfile::Builder::new().prefix(&prefix).suffix(".jsonl")).tempfile_in(folder);
    let (mut file, _) = file.unwrap().keep().unwrap();
    let is_for_api = |it: &&Request| !it.is_git && !it.path.starts_with(WRONG_ROOT);
    for request in requests.iter().filter(is_for_api) {
        writeln!(file, "{}", serde_json::to_string(request).unwrap()).unwrap();
    }
}
