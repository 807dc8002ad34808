//! `/acs patch`. The entries are described in the parent module.

use super::Context;
use crate::app::jobs::Result;

pub async fn command(_context: &Context<'_>, _arguments: &str) -> Result<String> {
    Ok("This server does not offer `/acs patch`.".to_owned())
}

pub async fn scheduled(_context: &Context<'_>) -> Result<()> {
    Ok(())
}

pub fn reads(_path: &str) -> bool {
    false
}
