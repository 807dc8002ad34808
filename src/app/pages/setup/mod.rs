//! Registers the App by GitHub's manifest flow: our form, GitHub's page, and the way back with a code.

mod manifest;
mod views;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Response;
use axum::routing::get;
use axum::{Form, Router};
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, watch};

use super::access::{header_text, same_secret};
use super::layout::notice;
use crate::app::{Credentials, Settings, connections};
use crate::github::{ApiUrl, Registration, convert_manifest};
use crate::store::random_id;
use manifest::Choices;

struct Setup {
    /// In the printed link. Whoever registers the App decides whom this server works for.
    token: String,
    /// Travels to GitHub and back, so that the token need not.
    state: String,
    api_url: ApiUrl,
    data_dir: PathBuf,
    /// GitHub gives the key once, so it is kept here until it is on disk.
    unsaved: Mutex<Option<Registration>>,
    saved: watch::Sender<Option<Credentials>>,
}

/// Serves the setup page until an App is registered and its credentials are saved.
pub(crate) async fn set_up(
    listener: TcpListener,
    settings: &Settings,
) -> anyhow::Result<Credentials> {
    let setup = Arc::new(Setup {
        token: random_id(),
        state: random_id(),
        api_url: settings.api_url.clone(),
        data_dir: settings.data_dir.clone(),
        unsaved: Mutex::default(),
        saved: watch::Sender::new(None),
    });
    let link = format!(
        "http://{}/setup?token={}",
        reachable(listener.local_addr()?),
        setup.token
    );
    // Not a log line: no log level may hide it, and a terminal should be able to open it.
    eprintln!("No App is set up. To register one, open {link}");

    let (mut saved, mut stop) = (setup.saved.subscribe(), setup.saved.subscribe());
    let router = Router::new()
        .route("/setup", get(show_form).post(review))
        .route("/setup/callback", get(finish))
        .route("/healthz", get(async || "ok\n"))
        .route(
            "/readyz",
            get(async || (StatusCode::SERVICE_UNAVAILABLE, "no App is set up\n")),
        )
        .fallback(async || {
            let text = "This server has no App yet. Open the setup link in its log.";
            notice(StatusCode::SERVICE_UNAVAILABLE, "Not set up", text)
        })
        .with_state(setup);
    // On its own task, so that the last page is sent while the real server starts.
    let stop = async move { drop(stop.changed().await) };
    tokio::spawn(connections::serve(
        listener,
        router,
        settings.client_time,
        stop,
    ));
    let credentials = saved.wait_for(Option::is_some).await?.clone();
    credentials.context("the setup page stopped")
}

/// A browser cannot open `0.0.0.0`.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    address
}

pub(crate) fn closed() -> Response {
    let text = "This server has its App, so the setup page is closed.";
    notice(StatusCode::NOT_FOUND, "Already set up", text)
}

fn wrong_link() -> Response {
    let text =
        "Open the link that the server printed when it started. Each start prints a new one.";
    notice(StatusCode::FORBIDDEN, "This is not the setup link", text)
}

/// The address at which this browser reaches us, which may be a tunnel that GitHub cannot use.
fn origin(headers: &HeaderMap) -> String {
    if let Some(origin) =
        header_text(headers, header::ORIGIN).filter(|origin| origin.starts_with("http"))
    {
        return origin.to_owned();
    }
    let is_https = headers
        .get("x-forwarded-proto")
        .is_some_and(|scheme| scheme == "https");
    let host = header_text(headers, header::HOST).unwrap_or_default();
    format!("{}://{host}", if is_https { "https" } else { "http" })
}

async fn show_form(
    State(setup): State<Arc<Setup>>,
    headers: HeaderMap,
    Query(mut choices): Query<Choices>,
) -> Response {
    if !same_secret(&choices.token, &setup.token) {
        return wrong_link();
    }
    // A link that was opened at an address which GitHub can use too leaves nothing to ask.
    let origin = origin(&headers);
    if choices.public_url.is_empty()
        && (origin.starts_with("https:") || setup.api_url.is_loopback())
    {
        choices.public_url.clone_from(&origin);
    }
    match choices.proposal(&setup.api_url, &origin, &setup.state) {
        Ok(proposal) => views::review(&proposal, &choices),
        Err(_) => views::form(&choices, &setup.api_url, None),
    }
}

async fn review(
    State(setup): State<Arc<Setup>>,
    headers: HeaderMap,
    Form(choices): Form<Choices>,
) -> Response {
    if !same_secret(&choices.token, &setup.token) {
        return wrong_link();
    }
    match choices.proposal(&setup.api_url, &origin(&headers), &setup.state) {
        Ok(proposal) => views::review(&proposal, &choices),
        Err(problem) => views::form(&choices, &setup.api_url, Some(&problem)),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Callback {
    code: String,
    state: String,
}

async fn finish(State(setup): State<Arc<Setup>>, Query(callback): Query<Callback>) -> Response {
    if !same_secret(&callback.state, &setup.state) {
        return wrong_link();
    }
    // On its own task, because a browser that gives up must not cancel it with the code spent.
    let finished = tokio::spawn(async move { setup.redeem(&callback.code).await }).await;
    finished.unwrap_or_else(|error| views::failure(&error.to_string()))
}

impl Setup {
    async fn redeem(&self, code: &str) -> Response {
        let mut unsaved = self.unsaved.lock().await;
        if self.saved.borrow().is_some() {
            return closed();
        }
        let app = match &mut *unsaved {
            Some(app) => app,
            nothing => match convert_manifest(&self.api_url, code).await {
                Ok(app) => nothing.insert(app),
                Err(error) => return views::failure(&error.to_string()),
            },
        };
        let given_secret = app
            .webhook_secret
            .clone()
            .filter(|secret| !secret.is_empty());
        let own_secret = given_secret.is_none().then(random_id);
        let credentials = Credentials {
            app_id: app.id,
            private_key: app.pem.as_str().into(),
            webhook_secret: given_secret
                .or(own_secret.clone())
                .unwrap_or_default()
                .into(),
        };
        match credentials.save(&self.data_dir) {
            Ok(file) => {
                tracing::info!(app = app.id, file = %file.display(), "the App is registered");
                self.saved.send_replace(Some(credentials));
                views::done(
                    app,
                    &std::path::absolute(&file).unwrap_or(file),
                    own_secret.as_deref(),
                )
            }
            Err(error) => views::failure(&format!("{error:#}")),
        }
    }
}
