//! Typed calls on one repository.

use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::SecretString;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::app::{AppClient, Scope, Token};
use super::error::found;
use super::limits::Limits;
use super::transport::{Answer, Request, Transport};
use super::types::{
    CheckRun, Comment, Id, Issue, Pull, PullCommit, PullFile, Repository, Sha, TreeListing,
};
use super::{ApiUrl, Error, Result};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

pub(super) fn segment(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Encodes a name whose slashes are part of the URL's path, as a branch's or a file's are.
fn segments(text: &str) -> String {
    text.split('/').map(segment).collect::<Vec<_>>().join("/")
}

#[derive(Clone)]
enum Access {
    App(AppClient, u64, Scope),
    Token(Arc<Transport>, Arc<Limits>, SecretString),
}

#[derive(Clone)]
pub struct RepoClient {
    access: Access,
    root: String,
}

pub struct NewPull<'a> {
    pub title: &'a str,
    pub body: &'a str,
    pub head: &'a str,
    pub base: &'a str,
    pub draft: bool,
}

pub struct TreeEntry<'a> {
    pub path: &'a str,
    pub executable: bool,
    /// `None` deletes the file.
    pub content: Option<&'a [u8]>,
}

impl RepoClient {
    pub(super) fn of_app(app: AppClient, installation: u64, scope: Scope, full_name: &str) -> Self {
        Self {
            access: Access::App(app, installation, scope),
            root: format!("/repos/{}", segments(full_name)),
        }
    }

    /// A client for a person's or a workflow's own token.
    pub fn with_token(api: &ApiUrl, token: SecretString, full_name: &str) -> Result<Self> {
        let transport = Arc::new(Transport::new(api, false)?);
        Ok(Self {
            access: Access::Token(transport, Arc::new(Limits::new(0)), token),
            root: format!("/repos/{}", segments(full_name)),
        })
    }

    /// The password for git over HTTP.
    pub async fn token(&self) -> Result<SecretString> {
        match &self.access {
            Access::App(app, installation, scope) => {
                Ok(app.token(*installation, scope).await?.secret)
            }
            Access::Token(_, _, token) => Ok(token.clone()),
        }
    }

    /// Whether GitHub says that the installation may only read this, such as `contents`.
    pub async fn lacks_write(&self, permission: &str) -> Result<bool> {
        let Access::App(app, installation, scope) = &self.access else {
            return Ok(false);
        };
        let lacks = |token: Token| {
            let granted = token.permissions.unwrap_or_default();
            granted.get(permission).is_some_and(|level| level == "read")
        };
        if !lacks(app.token(*installation, scope).await?) {
            return Ok(false);
        }
        // A token keeps the permissions that it was made with.
        app.forget_token(*installation, scope);
        Ok(lacks(app.token(*installation, scope).await?))
    }

    async fn send(&self, request: &Request<'_>) -> Result<Answer> {
        match &self.access {
            Access::App(app, installation, scope) => {
                app.send_as(*installation, scope, request).await
            }
            Access::Token(transport, limits, token) => {
                transport.send(request, Some(token), limits).await
            }
        }
    }

    async fn get(&self, path: &str) -> Result<Answer> {
        self.send(&Request::get(&format!("{}{path}", self.root)))
            .await
    }

    async fn write(&self, method: Method, path: &str, body: &Value) -> Result<Answer> {
        let path = format!("{}{path}", self.root);
        self.send(&Request::write(method, &path, Some(body))).await
    }

    /// Follows every page of a list, which some endpoints wrap in a field.
    pub(super) async fn all_pages<T: DeserializeOwned>(
        &self,
        first: String,
        field: Option<&str>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut next = Some(first);
        while let Some(path) = next {
            let answer = self.send(&Request::get(&path)).await?;
            let page: Vec<T> = match field {
                None => answer.json()?,
                Some(field) => {
                    let wrapper: Value = answer.json()?;
                    Vec::<T>::deserialize(&wrapper[field]).map_err(|error| Error::Unavailable {
                        request: format!("listing {field}"),
                        cause: error.to_string(),
                    })?
                }
            };
            all.extend(page);
            next = answer.next;
        }
        Ok(all)
    }

    async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.all_pages(format!("{}{path}?per_page=100", self.root), None)
            .await
    }

    pub async fn details(&self) -> Result<Repository> {
        self.get("").await?.json()
    }

    /// `None` if there is no such branch, as in an empty repository.
    pub async fn branch_head(&self, branch: &str) -> Result<Option<String>> {
        let answer = match self
            .get(&format!("/git/ref/heads/{}", segments(branch)))
            .await
        {
            Err(error) if error.status() == Some(409) => return Ok(None),
            other => found(other)?,
        };
        let reference: Option<Value> = answer.map(|answer| answer.json()).transpose()?;
        Ok(reference.and_then(|reference| Some(reference["object"]["sha"].as_str()?.to_owned())))
    }

    /// Whether branch protection or a ruleset keeps direct commits off this branch.
    pub async fn is_protected(&self, branch: &str) -> Result<bool> {
        let branch = segments(branch);
        let details = found(self.get(&format!("/branches/{branch}")).await)?;
        let details: Option<Value> = details.map(|answer| answer.json()).transpose()?;
        if details.is_some_and(|details| details["protected"] == true) {
            return Ok(true);
        }
        // Should the rules be unreadable, GitHub still refuses the commit itself.
        let rules = self
            .list::<Value>(&format!("/rules/branches/{branch}"))
            .await;
        let blocks =
            |rule: &Value| matches!(rule["type"].as_str(), Some("update" | "pull_request"));
        Ok(rules.is_ok_and(|rules| rules.iter().any(blocks)))
    }

    pub async fn tree(&self, commit: &str, recursive: bool) -> Result<TreeListing> {
        let query = if recursive { "?recursive=1" } else { "" };
        self.get(&format!("/git/trees/{}{query}", segment(commit)))
            .await?
            .json()
    }

    /// `None` if GitHub knows of no common commit.
    pub async fn merge_base(&self, base: &str, head: &str) -> Result<Option<String>> {
        let path = format!("/compare/{}...{}?per_page=1", segment(base), segment(head));
        let answer = found(self.get(&path).await)?;
        let comparison: Option<Value> = answer.map(|answer| answer.json()).transpose()?;
        Ok(comparison
            .and_then(|found| Some(found["merge_base_commit"]["sha"].as_str()?.to_owned())))
    }

    /// A client for another repository if that is public, which any token may read.
    pub async fn public_neighbour(&self, full_name: &str) -> Result<Option<Self>> {
        let is_name = |part: &str| !matches!(part, "" | "." | "..") && !part.contains('/');
        if !full_name
            .split_once('/')
            .is_some_and(|(owner, name)| is_name(owner) && is_name(name))
        {
            return Ok(None);
        }
        let other = Self {
            access: self.access.clone(),
            root: format!("/repos/{}", segments(full_name)),
        };
        let details = found(other.details().await)?;
        Ok(details
            .is_some_and(|details| details.is_public())
            .then_some(other))
    }

    /// A file of at most a megabyte, from the default branch unless a revision is given.
    pub async fn file(&self, path: &str, revision: Option<&str>) -> Result<Option<Vec<u8>>> {
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Ok(None);
        }
        let query = revision.map_or(String::new(), |name| format!("?ref={}", segment(name)));
        let Some(answer) = found(
            self.get(&format!("/contents/{}{query}", segments(path)))
                .await,
        )?
        else {
            return Ok(None);
        };
        let file: Value = answer.json()?;
        let content = file["content"]
            .as_str()
            .filter(|_| file["encoding"] != "none");
        Ok(content.and_then(|text| BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).ok()))
    }

    pub async fn can_write(&self, login: &str) -> Result<bool> {
        let path = format!("/collaborators/{}/permission", segment(login));
        let Some(answer) = found(self.get(&path).await)? else {
            return Ok(false);
        };
        let level = answer.json::<Value>()?;
        Ok(matches!(
            level["permission"].as_str(),
            Some("admin" | "maintain" | "write")
        ))
    }

    pub async fn user_id(&self, login: &str) -> Result<u64> {
        let path = format!("/users/{}", segment(login));
        Ok(self.send(&Request::get(&path)).await?.json::<Id>()?.id)
    }

    pub async fn pull(&self, number: u64) -> Result<Option<Pull>> {
        let answer = found(self.get(&format!("/pulls/{number}")).await)?;
        answer.map(|answer| answer.json()).transpose()
    }

    pub async fn open_pulls(&self) -> Result<Vec<Pull>> {
        self.all_pages(format!("{}/pulls?state=open&per_page=100", self.root), None)
            .await
    }

    /// Shows each pull request with a higher number than `known`, a page at a time.
    pub async fn pulls_after(
        &self,
        known: u64,
        visit: &mut (dyn FnMut(Pull) + Send),
    ) -> Result<()> {
        let query = "state=all&sort=created&direction=desc&per_page=100";
        let mut next = Some(format!("{}/pulls?{query}", self.root));
        while let Some(path) = next {
            let answer = self.send(&Request::get(&path)).await?;
            let page: Vec<Pull> = answer.json()?;
            let reached = page.is_sorted_by(|a, b| a.number > b.number)
                && page.last().is_some_and(|pull| pull.number <= known);
            page.into_iter()
                .filter(|pull| pull.number > known)
                .for_each(&mut *visit);
            next = answer.next.filter(|_| !reached);
        }
        Ok(())
    }

    pub async fn pull_files(&self, number: u64) -> Result<Vec<PullFile>> {
        self.list(&format!("/pulls/{number}/files")).await
    }

    pub async fn pull_commits(&self, number: u64) -> Result<Vec<PullCommit>> {
        self.list(&format!("/pulls/{number}/commits")).await
    }

    /// Opens a pull request: an ordinary one where the plan has no drafts.
    pub async fn create_pull(&self, pull: &NewPull<'_>) -> Result<Pull> {
        let mut body = json!({
            "title": pull.title, "body": pull.body, "head": pull.head, "base": pull.base,
            "draft": pull.draft,
        });
        match self.write(Method::POST, "/pulls", &body).await {
            Err(error) if pull.draft && error.says("draft") => {
                body["draft"] = false.into();
                self.write(Method::POST, "/pulls", &body).await?.json()
            }
            other => other?.json(),
        }
    }

    pub async fn update_pull(&self, number: u64, fields: &Value) -> Result<()> {
        self.write(Method::PATCH, &format!("/pulls/{number}"), fields)
            .await
            .map(drop)
    }

    pub async fn add_labels(&self, number: u64, labels: &[String]) -> Result<()> {
        let path = format!("/issues/{number}/labels");
        self.write(Method::POST, &path, &json!({"labels": labels}))
            .await
            .map(drop)
    }

    /// A name with a slash, as in `acme/docs`, is a team.
    pub async fn request_reviewers(&self, number: u64, names: &[String]) -> Result<()> {
        let names = names.iter().map(|name| name.trim_start_matches('@'));
        let people: Vec<_> = names.clone().filter(|name| !name.contains('/')).collect();
        let teams: Vec<_> = names
            .filter_map(|name| Some(name.split_once('/')?.1))
            .collect();
        let path = format!("/pulls/{number}/requested_reviewers");
        let body = json!({"reviewers": people, "team_reviewers": teams});
        self.write(Method::POST, &path, &body).await.map(drop)
    }

    pub async fn issue(&self, number: u64) -> Result<Issue> {
        self.get(&format!("/issues/{number}")).await?.json()
    }

    pub async fn comments(&self, issue: u64) -> Result<Vec<Comment>> {
        self.list(&format!("/issues/{issue}/comments")).await
    }

    pub async fn create_comment(&self, issue: u64, body: &str) -> Result<()> {
        let path = format!("/issues/{issue}/comments");
        self.write(Method::POST, &path, &json!({"body": body}))
            .await
            .map(drop)
    }

    pub async fn update_comment(&self, id: u64, body: &str) -> Result<()> {
        let path = format!("/issues/comments/{id}");
        self.write(Method::PATCH, &path, &json!({"body": body}))
            .await
            .map(drop)
    }

    pub async fn react(&self, comment: u64, reaction: &str) -> Result<()> {
        let path = format!("/issues/comments/{comment}/reactions");
        self.write(Method::POST, &path, &json!({"content": reaction}))
            .await
            .map(drop)
    }

    pub async fn review_comments(&self, pull: u64) -> Result<Vec<Comment>> {
        self.list(&format!("/pulls/{pull}/comments")).await
    }

    pub async fn create_review(&self, pull: u64, review: &Value) -> Result<()> {
        self.write(Method::POST, &format!("/pulls/{pull}/reviews"), review)
            .await
            .map(drop)
    }

    /// This App's runs of the named check on a commit, oldest first.
    pub async fn check_runs(&self, commit: &str, name: &str, app: u64) -> Result<Vec<CheckRun>> {
        let path = format!(
            "{}/commits/{}/check-runs?check_name={}&app_id={app}&filter=all&per_page=100",
            self.root,
            segment(commit),
            segment(name),
        );
        let runs = found(self.all_pages::<CheckRun>(path, Some("check_runs")).await)?;
        let mut runs = runs.unwrap_or_default();
        runs.retain(|run| {
            run.app.as_ref().is_none_or(|owner| owner.id == app)
                && run.name.as_deref().is_none_or(|own| own == name)
        });
        runs.sort_by_key(|run| run.id);
        Ok(runs)
    }

    pub async fn create_check_run(&self, run: &Value) -> Result<u64> {
        Ok(self
            .write(Method::POST, "/check-runs", run)
            .await?
            .json::<Id>()?
            .id)
    }

    pub async fn update_check_run(&self, id: u64, fields: &Value) -> Result<()> {
        self.write(Method::PATCH, &format!("/check-runs/{id}"), fields)
            .await
            .map(drop)
    }

    /// Writes a tree that is the commit's own with these entries changed.
    pub async fn create_tree(&self, commit: &str, entries: &[TreeEntry<'_>]) -> Result<String> {
        let base: Value = self
            .get(&format!("/git/commits/{}", segment(commit)))
            .await?
            .json()?;
        // Without a base, the new tree would hold only our entries and so delete all else.
        let base = base["tree"]["sha"]
            .as_str()
            .ok_or_else(|| Error::Unavailable {
                request: format!("reading commit {commit}"),
                cause: "the answer names no tree".to_owned(),
            })?;
        let mut tree = Vec::new();
        for entry in entries {
            let mode = if entry.executable { "100755" } else { "100644" };
            let mut item = json!({"path": entry.path, "mode": mode, "type": "blob"});
            match entry
                .content
                .map(|bytes| (bytes, std::str::from_utf8(bytes)))
            {
                None => item["sha"] = Value::Null,
                Some((_, Ok(text))) if !text.is_empty() && !text.contains('\0') => {
                    item["content"] = text.into();
                }
                Some((bytes, _)) => {
                    let blob =
                        json!({"content": BASE64_STANDARD.encode(bytes), "encoding": "base64"});
                    item["sha"] = self.create_object("/git/blobs", &blob).await?.into();
                }
            }
            tree.push(item);
        }
        self.create_object("/git/trees", &json!({"base_tree": base, "tree": tree}))
            .await
    }

    /// GitHub signs the commit only because it names no author and no committer.
    pub async fn create_commit(
        &self,
        message: &str,
        tree: &str,
        parents: &[&str],
    ) -> Result<String> {
        let commit = json!({"message": message, "tree": tree, "parents": parents});
        self.create_object("/git/commits", &commit).await
    }

    async fn create_object(&self, path: &str, object: &Value) -> Result<String> {
        Ok(self
            .write(Method::POST, path, object)
            .await?
            .json::<Sha>()?
            .sha)
    }

    pub async fn create_branch(&self, branch: &str, commit: &str) -> Result<()> {
        let body = json!({"ref": format!("refs/heads/{branch}"), "sha": commit});
        self.write(Method::POST, "/git/refs", &body).await.map(drop)
    }

    /// Moves a branch forward. There is no call that forces one, so no push can be lost.
    pub async fn fast_forward(&self, branch: &str, commit: &str) -> Result<()> {
        let path = format!("/git/refs/heads/{}", segments(branch));
        let body = json!({"sha": commit, "force": false});
        self.write(Method::PATCH, &path, &body).await.map(drop)
    }

    pub async fn delete_branch(&self, branch: &str) -> Result<()> {
        let path = format!("{}/git/refs/heads/{}", self.root, segments(branch));
        self.send(&Request::write(Method::DELETE, &path, None))
            .await
            .map(drop)
    }
}
