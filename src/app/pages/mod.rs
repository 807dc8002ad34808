//! The setup page, the dashboard and the metrics.

use std::sync::Arc;

use axum::Router;
use tokio::net::TcpListener;

use super::{App, Credentials, Settings};

pub fn routes(_app: Arc<App>) -> Router {
    Router::new()
}

/// Serves the setup page until an App is registered and its credentials are saved.
pub async fn set_up(_listener: TcpListener, _settings: &Settings) -> anyhow::Result<Credentials> {
    anyhow::bail!("set ACS_APP_ID, ACS_PRIVATE_KEY_PATH and ACS_WEBHOOK_SECRET")
}
