//! The App on GitHub: its key, what it may do, what it is told, and a clone.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Examination;
use super::machine::existing_part;
use crate::app::{Credentials, MANIFEST};
use crate::engine::text::count;
use crate::git::remote::{CloneCache, CloneId, FetchError, Source};
use crate::github::types::{HookDelivery, Installation, Repository};
use crate::github::{self, AppClient, Identity, Permissions, events, grants};

/// Those that follow the key, in order.
pub(super) const PARTS: &[&str] = &[
    "App",
    "permissions",
    "events",
    "webhook",
    "deliveries",
    "installations",
    "clone",
];
/// Without these, the App still checks pull requests.
const OPTIONAL: [&str; 3] = ["issues", "merge_queues", "merge_group"];
/// So many repositories of an installation are searched for one that has a commit.
const MOST_TRIED: usize = 10;
const NETWORK_CURE: &str = "Check ACS_GITHUB_API_URL, HTTPS_PROXY and SSL_CERT_FILE, and that this machine can reach GitHub.";

#[derive(Default, Deserialize)]
struct Manifest {
    default_permissions: Permissions,
}

/// The permissions of the manifest that `granted` lacks, as `contents: write`.
fn lacking(granted: &Permissions) -> Vec<String> {
    let manifest: Manifest = serde_saphyr::from_str(MANIFEST).unwrap_or_default();
    let needed = manifest.default_permissions.into_iter();
    let lacking = needed.filter(|(name, level)| !grants(granted, name, level));
    lacking
        .map(|(name, level)| format!("{name}: {level}"))
        .collect()
}

fn owner(installation: &Installation) -> String {
    match &installation.account {
        Some(account) if !account.login.is_empty() => account.login.clone(),
        _ => installation.id.to_string(),
    }
}

fn cure_of(error: &github::Error) -> &'static str {
    match error {
        github::Error::RateLimited { .. } => "Try again when the rate limit has passed.",
        _ if error.is_temporary() => NETWORK_CURE,
        _ if error.says("allow list") => {
            "Add this machine's address to the organisation's IP allow list."
        }
        _ => {
            "Check on GitHub that the App is installed there, is not suspended, and has the permissions above."
        }
    }
}

fn is_delivered(attempt: &HookDelivery) -> bool {
    matches!(attempt.status_code, Some(200..300))
}

fn delivery_cure(status: i64) -> &'static str {
    match status {
        401 => "Make the webhook secret on GitHub and ACS_WEBHOOK_SECRET the same.",
        404 | 405 => "The webhook's address must lead to this server's /webhook.",
        413 => "Let the proxy pass bodies of 25 MB.",
        503 => {
            "Finish the set-up, or see the database and the disk below. The server's log has the cause."
        }
        300..=399 => "GitHub follows no redirect. Give the webhook the final address.",
        _ => {
            "Start the server, and let GitHub reach it at the webhook's address. By default it listens on loopback only; see ACS_LISTEN."
        }
    }
}

impl Examination<'_> {
    pub(super) async fn github(&mut self, credentials: &Credentials, repository: Option<&str>) {
        let (api, id) = (&self.settings.api_url, credentials.app_id);
        let client = credentials
            .key("the credentials")
            .and_then(|key| Ok(AppClient::new(api, id, key, 0, true)?));
        let client = match client {
            Ok(client) => client,
            Err(error) => {
                self.broken("key", format!("{error:#}"), NETWORK_CURE);
                return self.not_tried(PARTS, "the key");
            }
        };
        self.sound(
            "key",
            format!("an RSA key for App {id}. Only a delivery can try the webhook secret, and only the server's"),
        );
        let key_cure = "ACS_APP_ID must be the App ID on the App's settings page, and the key one that is \
                        listed there. Check ACS_GITHUB_API_URL and this machine's clock too.";
        let (found, cure) = match client.identity().await {
            Ok(identity) if identity.id == id => {
                self.sound("App", format!("{api} knows it as {}", identity.login()));
                self.settings_of(identity);
                self.webhook(&client).await;
                self.deliveries(&client).await;
                return self.installations(&client, identity, repository).await;
            }
            Ok(identity) => (format!("the key belongs to App {}", identity.id), key_cure),
            Err(error) if error.is_temporary() => (error.to_string(), cure_of(&error)),
            Err(error) if error.status() == Some(404) => (
                format!("{api}: {error}"),
                "Check ACS_GITHUB_API_URL: for Enterprise Server it ends in /api/v3. If it is right, check ACS_APP_ID.",
            ),
            Err(error) => (error.to_string(), key_cure),
        };
        self.broken("App", found, cure);
        self.not_tried(&PARTS[1..], "the App");
    }

    fn lack(&mut self, part: &'static str, who: &str, lacking: &[String], cure: &str) {
        let is_optional = |item: &String| {
            OPTIONAL
                .iter()
                .any(|name| item.split(':').next() == Some(name))
        };
        let found = format!("{who} lacks {}", lacking.join(", "));
        match lacking.iter().all(is_optional) {
            true => self.doubtful(part, found, cure),
            false => self.broken(part, found, cure),
        }
    }

    fn settings_of(&mut self, identity: &Identity) {
        let unsubscribed = |subscribed: &Vec<String>| {
            // Write access to checks brings their events, listed or not.
            let needed = events::SUBSCRIBED
                .iter()
                .filter(|it| !it.starts_with("check_"));
            let needed = needed.map(|event| (*event).to_owned());
            needed.filter(|event| !subscribed.contains(event)).collect()
        };
        let cure = "Add that under Permissions & events in the App's settings on GitHub.";
        for (part, lacking) in [
            ("permissions", identity.permissions.as_ref().map(lacking)),
            ("events", identity.events.as_ref().map(unsubscribed)),
        ] {
            match lacking {
                None => self.not_tried(&[part], "a list that this GitHub does not give"),
                Some(none) if none.is_empty() => self.sound(part, "the App has all that it needs"),
                Some(lacking) => self.lack(part, "the App", &lacking, cure),
            }
        }
    }

    async fn webhook(&mut self, client: &AppClient) {
        let part = "webhook";
        let cure = "In the App's settings on GitHub, make the webhook active, with the address \
                    https://YOUR-ADDRESS/webhook and the secret in ACS_WEBHOOK_SECRET.";
        let hook = match client.hook_config().await {
            Ok(Some(hook)) => hook,
            Ok(None) => return self.doubtful(part, "GitHub shows no webhook", cure),
            Err(error) => return self.broken(part, error.to_string(), cure_of(&error)),
        };
        let Some(url) = hook.url.and_then(|url| url::Url::parse(&url).ok()) else {
            return self.broken(part, "it has no address", cure);
        };
        // A password or a query may be a secret.
        let address = format!("{}{}", url.origin().ascii_serialization(), url.path());
        if hook.secret.is_none_or(|secret| secret.is_empty()) {
            self.broken(part, "it has no secret, so every delivery is refused", cure);
        } else if !url.path().ends_with("/webhook") {
            self.doubtful(part, format!("{address} does not end in /webhook"), cure);
        } else {
            self.sound(part, format!("signed deliveries go to {address}"));
        }
    }

    async fn deliveries(&mut self, client: &AppClient) {
        let part = "deliveries";
        let attempts = match client.newest_hook_deliveries().await {
            Ok(Some(attempts)) => attempts,
            Ok(None) => return self.not_tried(&[part], "a list that this GitHub does not give"),
            Err(error) => return self.broken(part, error.to_string(), cure_of(&error)),
        };
        let Some(newest) = attempts.first() else {
            let cure = "Push to a repository that has the App, and run this again.";
            return self.doubtful(part, "GitHub has sent nothing in the last days", cure);
        };
        self.has_served = attempts.iter().any(is_delivered);
        let mut arrived: BTreeMap<&str, bool> = BTreeMap::new();
        for attempt in &attempts {
            *arrived.entry(&attempt.guid).or_default() |= is_delivered(attempt);
        }
        // The first ping comes before the set-up has ended.
        let is_missed =
            |it: &&HookDelivery| !arrived[&*it.guid] && it.event.as_deref() != Some("ping");
        let failed = Some(newest).filter(|it| !is_delivered(it));
        let Some(failed) = failed.or(attempts.iter().find(is_missed)) else {
            return self.sound(part, "the newest ones arrived");
        };
        let status = failed.status_code.unwrap_or(0);
        let answer = match status {
            0 => "no answer".to_owned(),
            _ => format!("the answer {status}"),
        };
        let when = failed
            .delivered_at
            .map(|at| at.strftime(", at %F %T UTC,").to_string());
        let when = when.unwrap_or_default();
        if is_delivered(newest) {
            let cure = "A running server asks for it again within 15 minutes.";
            self.doubtful(
                part,
                format!("the newest arrived, but an earlier one got {answer}"),
                cure,
            );
        } else if newest.event.as_deref() == Some("ping") {
            let cure = format!(
                "Redeliver it under Advanced in the App's settings. If it fails again: {}",
                delivery_cure(status)
            );
            self.doubtful(
                part,
                format!("the newest is a ping, which got {answer}"),
                cure,
            );
        } else {
            self.broken(
                part,
                format!("the newest{when} got {answer}"),
                format!("{} Then push, or redeliver it under Advanced in the App's settings, and run this again.", delivery_cure(status)),
            );
        }
    }

    async fn installations(&mut self, client: &AppClient, app: &Identity, wanted: Option<&str>) {
        let part = "installations";
        let all = match client.installations().await {
            Ok(all) if all.is_empty() => {
                let page = app.html_url.as_deref().unwrap_or("the App's page");
                self.broken(
                    part,
                    "the App is installed nowhere",
                    format!("Install it at {page}."),
                );
                Vec::new()
            }
            Ok(all) => all,
            Err(error) => {
                self.broken(part, error.to_string(), cure_of(&error));
                Vec::new()
            }
        };
        let (mut active, mut are_sound) = (Vec::new(), true);
        for installation in &all {
            let who = format!("the installation on {}", owner(installation));
            let mut unaccepted = installation
                .permissions
                .as_ref()
                .map_or(Vec::new(), lacking);
            let unasked = app.permissions.as_ref().map_or(Vec::new(), lacking);
            unaccepted.retain(|permission| !unasked.contains(permission));
            are_sound &= installation.suspended_at.is_none() && unaccepted.is_empty();
            if installation.suspended_at.is_some() {
                let cure = "Unsuspend it in that account's settings, under GitHub Apps.";
                let found = format!("{who} is suspended");
                match all.iter().all(|it| it.suspended_at.is_some()) {
                    true => self.broken(part, found, cure),
                    false => self.doubtful(part, found, cure),
                }
                continue;
            }
            if !unaccepted.is_empty() {
                let cure = "An owner of that account must accept the App's new permissions, under GitHub Apps in its settings.";
                self.lack(part, &who, &unaccepted, cure);
            }
            active.push(installation);
        }
        if are_sound && !all.is_empty() {
            self.sound(
                part,
                format!(
                    "{}, with all that the App asks for",
                    count(all.len(), "installation")
                ),
            );
        }
        match active.is_empty() {
            true => self.not_tried(&["clone"], "an active installation"),
            false => self.try_clone(client, &active, wanted).await,
        }
    }

    async fn try_clone(
        &mut self,
        client: &AppClient,
        active: &[&Installation],
        wanted: Option<&str>,
    ) {
        let part = "clone";
        let (installation, repository, commit) = match choose(client, active, wanted).await {
            Ok(Some(chosen)) => chosen,
            Ok(None) => {
                let found = format!(
                    "no installation has {} with a commit",
                    wanted.unwrap_or("a repository")
                );
                return self.broken(
                    part,
                    found,
                    "Add the repository to the installation, or push to it.",
                );
            }
            Err(error) => return self.broken(part, error.to_string(), cure_of(&error)),
        };
        let name = &repository.full_name;
        let token = match client
            .repository(installation, repository.id, name)
            .token()
            .await
        {
            Ok(token) => token,
            Err(error) => return self.broken(part, error.to_string(), cure_of(&error)),
        };
        let source = Source {
            url: repository.clone_url(&self.settings.api_url),
            token,
        };
        let (limits, parent) = (
            self.settings.clone_limits,
            existing_part(&self.settings.data_dir).to_owned(),
        );
        let reference = format!("refs/heads/{}", repository.default_branch());
        let id = CloneId {
            installation,
            repository: repository.id,
        };
        let fetch = move || {
            let folder = tempfile::tempdir_in(parent)?;
            let clone = CloneCache::new(folder.path().to_owned(), limits).open(id, source)?;
            clone.fetch(&commit, Some(&reference), 1)
        };
        let fetched = tokio::task::spawn_blocking(fetch).await;
        let Err(error) = fetched.unwrap_or_else(|error| Err(FetchError::Other(error.to_string())))
        else {
            return self.sound(part, format!("fetched the newest commit of {name}"));
        };
        let cure = match error {
            FetchError::TooLarge { .. } => "Raise ACS_FETCH_MEGABYTES.",
            FetchError::TooSlow { .. } => "Raise ACS_FETCH_SECONDS.",
            FetchError::Auth => {
                "Grant the App access to Contents, and add this machine's address to any IP allow list."
            }
            FetchError::Sha256 => "Name another repository with --repository.",
            _ => {
                "Check HTTPS_PROXY and SSL_CERT_FILE, that this machine can reach GitHub's git host, and the disk below."
            }
        };
        self.broken(part, format!("{name}: {error}"), cure);
    }
}

/// A repository to clone, with its installation and its newest commit.
async fn choose(
    client: &AppClient,
    active: &[&Installation],
    wanted: Option<&str>,
) -> github::Result<Option<(u64, Repository, String)>> {
    for installation in active {
        let account = wanted.and_then(|name| name.split('/').next());
        if account.is_some_and(|account| {
            installation.account.is_some() && !account.eq_ignore_ascii_case(&owner(installation))
        }) {
            continue;
        }
        let mut repositories = client.repositories(installation.id).await?;
        repositories
            .retain(|it| wanted.is_none_or(|name| name.eq_ignore_ascii_case(&it.full_name)));
        for repository in repositories.into_iter().take(MOST_TRIED) {
            let reader = client.repository(installation.id, repository.id, &repository.full_name);
            if let Some(commit) = reader.branch_head(repository.default_branch()).await? {
                return Ok(Some((installation.id, repository, commit)));
            }
        }
    }
    Ok(None)
}
