//! `POST /webhook`. A 2xx answer means that whatever the delivery asks for is on disk.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};

use super::job::Job;
use super::upload::Rejection;
use super::{App, routing};
use crate::github::events::{Event, EventKind};
use crate::store::random_id;

const LONGEST_DELIVERY_ID: usize = 200;

enum Receipt {
    Stored,
    Duplicate,
    Ignored,
    Unauthorized,
    Malformed(String),
    TooLarge,
    Failed,
}

pub(crate) async fn receive(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    body: Body,
) -> (StatusCode, String) {
    let (delivery, event) = (delivery_id(&headers), header(&headers, "x-github-event"));
    let receipt = take(&app, &delivery, &headers, body).await;
    let (status, result, text) = match &receipt {
        Receipt::Stored => (StatusCode::ACCEPTED, "stored", "accepted"),
        Receipt::Duplicate => (StatusCode::ACCEPTED, "duplicate", "accepted before"),
        Receipt::Ignored => (StatusCode::ACCEPTED, "ignored", "nothing to do"),
        Receipt::Unauthorized => (
            StatusCode::UNAUTHORIZED,
            "unauthorized",
            "X-Hub-Signature-256 is missing or does not match the webhook secret",
        ),
        Receipt::Malformed(cause) => (StatusCode::BAD_REQUEST, "malformed", cause.as_str()),
        Receipt::TooLarge => (
            StatusCode::PAYLOAD_TOO_LARGE,
            "too_large",
            "the body is over 25 MB",
        ),
        Receipt::Failed => (
            StatusCode::SERVICE_UNAVAILABLE,
            "failed",
            "the delivery could not be stored",
        ),
    };
    app.counters.count_delivery(result);
    match receipt {
        Receipt::Ignored => tracing::debug!(delivery, event, result, "delivery"),
        _ if status.is_success() => tracing::info!(delivery, event, result, "delivery"),
        _ => tracing::warn!(delivery, event, result, "delivery"),
    }
    (status, format!("{text}\n"))
}

async fn take(app: &App, delivery: &str, headers: &HeaderMap, body: Body) -> Receipt {
    let signature = header(headers, "x-hub-signature-256");
    let (secret, folder) = (app.webhook_secret.expose_secret(), &app.settings.data_dir);
    let body = match app.uploads.verified(body, signature, secret, folder).await {
        Ok(body) => body,
        Err(Rejection::Unsigned) => {
            // A scanner's request does not even look like GitHub's.
            let is_delivery = header(headers, "x-github-event").is_some();
            (app.counters.refused_in_a_row).fetch_add(is_delivery.into(), Relaxed);
            return Receipt::Unauthorized;
        }
        Err(Rejection::TooLarge) => return Receipt::TooLarge,
        Err(Rejection::CutShort) => return Receipt::Malformed("the body was cut short".to_owned()),
        Err(Rejection::NoRoom(error)) => {
            tracing::error!(delivery, %error, "cannot hold a large delivery");
            return Receipt::Failed;
        }
    };
    app.counters.refused_in_a_row.store(0, Relaxed);
    let Some(name) = header(headers, "x-github-event") else {
        return Receipt::Malformed("X-GitHub-Event is missing".to_owned());
    };
    let jobs = match Event::parse(name, &payload(&body)) {
        Ok(Some(event)) => {
            // A token keeps the access that it was made with.
            if let (EventKind::Installation, Some(changed)) =
                (&event.kind, &event.envelope.installation)
            {
                app.github.forget_tokens(changed.id);
            }
            routing::jobs_for(event, app.app_id)
        }
        Ok(None) => Vec::new(),
        Err(error) => return Receipt::Malformed(format!("not a valid payload: {error}")),
    };
    if jobs.is_empty() {
        return Receipt::Ignored;
    }
    match app
        .store
        .accept(delivery, jobs.iter().map(Job::queued).collect())
        .await
    {
        Ok(true) => Receipt::Stored,
        Ok(false) => Receipt::Duplicate,
        Err(error) => {
            tracing::error!(delivery, %error, "cannot store a delivery");
            app.readiness.doubt();
            Receipt::Failed
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let value = headers.get(name)?.to_str().ok()?;
    (!value.is_empty()).then_some(value)
}

/// An outside cron need not make up an id.
fn delivery_id(headers: &HeaderMap) -> String {
    match header(headers, "x-github-delivery") {
        Some(id) if id.len() <= LONGEST_DELIVERY_ID => id.to_owned(),
        Some(id) => hex::encode(Sha256::digest(id)),
        None => random_id(),
    }
}

/// The JSON, which a form carries in its `payload` field. The body decides, not its declared
/// type: `curl -d` calls everything a form.
fn payload(body: &[u8]) -> Cow<'_, [u8]> {
    if body.trim_ascii_start().starts_with(b"{") {
        return body.into();
    }
    let field = url::form_urlencoded::parse(body).find(|(name, _)| name == "payload");
    field.map_or(body.into(), |(_, json)| {
        json.into_owned().into_bytes().into()
    })
}
