//! What an operator sees: the set-up page, the dashboard and the metrics.

mod access;
mod alarms;
mod chart;
mod cures;
mod estate;
mod export;
mod findings;
mod guesses;
mod job;
mod layout;
mod metrics;
mod overview;
mod purpose;
mod queue;
mod repository;
mod sections;
mod setup;
mod trend;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, Uri, header};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, get, post};

use super::App;
use crate::store;
pub(crate) use guesses::Guesses;
pub(crate) use setup::set_up;
use visit::{Section, Visit};

pub(crate) fn routes(app: Arc<App>) -> Router {
    Router::new()
        .route("/", get(overview::show))
        .route("/repositories/{id}", get(repository::show))
        .route("/trend", get(trend::show))
        .route("/sections", get(sections::show))
        .route("/export/{file}", get(export::download))
        .route("/queue", get(queue::show))
        .route("/queue/retry", post(queue::retry_all))
        .route("/queue/dismiss", post(queue::dismiss_all))
        .route("/queue/{job}", get(job::show))
        .route("/queue/{job}/retry", post(job::retry))
        .route("/queue/{job}/dismiss", post(job::dismiss))
        .route("/metrics", get(metrics::show))
        .route("/logout", post(access::log_out))
        .route_layer(from_fn_with_state(app.clone(), access::guard))
        .route("/login", get(access::ask).post(access::log_in))
        .route("/setup", any(async || setup::closed()))
        .route("/setup/callback", any(async || setup::closed()))
        .fallback(elsewhere)
        .layer(map_response(as_page))
        .with_state(app)
}

async fn elsewhere(uri: Uri) -> Response {
    let path = uri.path().trim_end_matches('/');
    if path != uri.path() && access::is_own_address(path) {
        let query = uri.query().map(|query| format!("?{query}"));
        return Redirect::to(&format!("{path}{}", query.unwrap_or_default())).into_response();
    }
    not_found("No such page", "Nothing is at this address.")
}

/// The router and its extractors refuse a request with bare text, or with nothing.
async fn as_page(response: Response) -> Response {
    let (status, headers) = (response.status(), response.headers());
    let kind = access::header_text(headers, header::CONTENT_TYPE);
    if !status.is_client_error() || kind.is_some_and(|kind| kind.starts_with("text/html")) {
        return response;
    }
    let text = match status {
        StatusCode::METHOD_NOT_ALLOWED => "This address cannot be used in that way.",
        _ => "The address or the form is not one that the dashboard makes.",
    };
    layout::way_on(status, "Nothing was done", text)
}

fn not_found(title: &str, text: &str) -> Response {
    layout::way_on(StatusCode::NOT_FOUND, title, text)
}

/// Lets a page use `?` on the database.
struct Unavailable(store::Error);

type PageResult = Result<Response, Unavailable>;

impl From<store::Error> for Unavailable {
    fn from(error: store::Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Unavailable {
    fn into_response(self) -> Response {
        tracing::error!(error = %self.0, "cannot show a page");
        let title = "The database is not answering";
        let text = format!("Try again once it is back. The cause: {}", self.0);
        layout::way_on(StatusCode::SERVICE_UNAVAILABLE, title, &text)
    }
}
