//! `/acs agents`. The entries are described in the parent module.

use super::Context;
use crate::app::jobs::Result;
use crate::config::Config;
use crate::delivery::check::Annotation;
use crate::git::View;

pub async fn command(_context: &Context<'_>, _arguments: &str) -> Result<String> {
    Ok("This server does not offer `/acs agents`.".to_owned())
}

pub async fn scheduled(_context: &Context<'_>) -> Result<()> {
    Ok(())
}

pub fn reads(_path: &str) -> bool {
    false
}

/// Warnings for the check on a change, from its head and its merge base. They fail nothing.
pub fn annotations(_head: &View, _base: &View, _config: &Config) -> Vec<Annotation> {
    Vec::new()
}
