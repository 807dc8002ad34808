//! A stateful GitHub on loopback, with real repositories behind `git http-backend`.
//!
//! A test acts as a person through [`Repo`]. Each change, a person's or the bot's, queues the
//! webhook that GitHub would send, and nothing is sent until the test delivers it.

mod api;
mod changes;
mod faults;
mod git;
mod git_http;
mod hooks;
mod inspect;
mod json;
mod lag;
mod person;
mod record;
mod restore;
mod server;
mod world;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;
use tempfile::TempDir;

pub use faults::{Fault, Random, nullify};
pub use git::Change;
pub use hooks::{Event, signature};
pub use person::Repo;
pub use record::{Request, WRONG_ROOT, Write};
use world::World;

pub const APP_ID: u64 = 4242;
pub const APP_SLUG: &str = "agent-context-sync";
pub const BOT: &str = "agent-context-sync[bot]";
/// Made for these tests; it opens nothing but this fake.
pub const PRIVATE_KEY: &str = include_str!("test-key.pem");
pub const WEBHOOK_SECRET: &str = "webhook-secret-for-tests";
/// Who acts unless a test says otherwise, and an administrator of every repository.
pub const MAINTAINER: &str = "maintainer";

#[derive(Clone)]
struct Shared(Arc<Mutex<World>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct GitHub {
    world: Shared,
    runtime: Option<tokio::runtime::Runtime>,
    _folder: TempDir,
}

impl GitHub {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let world = World::new(url, folder.path().to_owned());
        let world = Shared(Arc::new(Mutex::new(world)));
        Self {
            runtime: Some(server::start(listener, world.clone())),
            world,
            _folder: folder,
        }
    }

    /// The web and git host.
    pub fn url(&self) -> String {
        self.world.lock().url.clone()
    }

    /// Under `/api/v3`, as on Enterprise Server, so that the web host follows from it.
    pub fn api_url(&self) -> String {
        self.world.lock().api_url()
    }

    /// A private repository with one commit on `main`, in its owner's installation. No event is queued.
    pub fn repo(&self, full_name: &str, files: &[(&str, &str)]) -> Repo {
        let repo = self.empty_repo(full_name);
        repo.quietly(|| repo.push("main", files));
        repo
    }

    pub fn empty_repo(&self, full_name: &str) -> Repo {
        let id = self.world.lock().add_repository(full_name);
        Repo::new(self.world.clone(), id)
    }

    /// Serves the history of any clone's HEAD as `main`. The clone is only read.
    pub fn import(&self, full_name: &str, clone: &Path) -> Repo {
        let repo = self.empty_repo(full_name);
        repo.edit(|repository| repository.git().borrow_history(clone));
        repo
    }

    pub fn installation_id(&self, owner: &str) -> u64 {
        self.world.lock().installation(owner).id
    }

    /// Queues `installation.created`. The installation itself exists from the owner's first repository.
    pub fn install(&self, owner: &str) {
        self.world.lock().emit_installation(owner, "created");
    }

    pub fn uninstall(&self, owner: &str) {
        let mut world = self.world.lock();
        world.emit_installation(owner, "deleted");
        world.installations.remove(owner);
    }

    pub fn set_suspended(&self, owner: &str, suspended: bool) {
        let mut world = self.world.lock();
        world.installation(owner).suspended = suspended;
        world.emit_installation(owner, if suspended { "suspend" } else { "unsuspend" });
    }

    /// Sets what an installation grants: `read`, `write`, or `none`. Tokens already minted keep theirs.
    pub fn grant(&self, owner: &str, permission: &str, level: &str) {
        let mut world = self.world.lock();
        let granted = &mut world.installation(owner).permissions;
        match level {
            "none" => granted.remove(permission),
            _ => granted.insert(permission.to_owned(), level.to_owned()),
        };
    }

    /// Changes a field of the App itself, such as its `events`.
    pub fn change_app(&self, field: &str, value: serde_json::Value) {
        self.world
            .lock()
            .app_changes
            .insert(field.to_owned(), value);
    }

    /// A token that acts as this person, with that person's access to every repository.
    pub fn personal_token(&self, login: &str) -> String {
        let mut world = self.world.lock();
        let token = format!("ghp_{:036}", world.next_id());
        let caller = world::Caller::Person(login.to_owned());
        world.tokens.insert(token.clone(), caller);
        token
    }

    /// Every token handed out so far, to look for in logs and files.
    pub fn tokens(&self) -> Vec<String> {
        let world = self.world.lock();
        let live = world.tokens.keys();
        live.chain(&world.expired_tokens).cloned().collect()
    }

    pub fn expire_tokens(&self) {
        let mut world = self.world.lock();
        let expired = std::mem::take(&mut world.tokens);
        world.expired_tokens.extend(expired.into_keys());
    }

    /// The manifest that a browser last posted to register an App, and the path that it posted to.
    pub fn registration(&self) -> serde_json::Value {
        json!(self.world.lock().registration)
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
        let world = self.world.lock();
        record::export(&world.requests);
        if !std::thread::panicking() {
            assert!(world.surprises.is_empty(), "{:#?}", world.surprises);
        }
    }
}
