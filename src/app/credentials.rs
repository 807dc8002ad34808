//! The App's identity: from variables, or from the file that the setup page saved.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use super::settings::variable;
use crate::engine::text::Text;
use crate::github::PrivateKey;

const FORMAT: u32 = 1;
const VARIABLES: &str =
    "ACS_APP_ID, ACS_PRIVATE_KEY_PATH or ACS_PRIVATE_KEY, and ACS_WEBHOOK_SECRET";

#[derive(Clone)]
pub(crate) struct Credentials {
    pub app_id: u64,
    /// In PEM form.
    pub private_key: SecretString,
    pub webhook_secret: SecretString,
}

#[derive(Debug, thiserror::Error)]
#[error("the key in {0} cannot be used: {1}")]
pub(super) struct UnusableKey(String, String);

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    app_id: u64,
    private_key: String,
    webhook_secret: String,
}

impl Credentials {
    pub(crate) fn path(data_dir: &Path) -> PathBuf {
        data_dir.join("credentials.json")
    }

    /// Variables come first. `None` means that the App has not been set up.
    pub(crate) fn load(data_dir: &Path) -> Result<Option<Self>> {
        match Self::from_variables()? {
            Some(credentials) => Ok(Some(credentials)),
            None => Self::from_file(&Self::path(data_dir)),
        }
    }

    /// Saves the file whole or not at all, readable by its owner alone.
    pub(crate) fn save(&self, data_dir: &Path) -> Result<PathBuf> {
        let saved = Saved {
            format: FORMAT,
            app_id: self.app_id,
            private_key: self.private_key.expose_secret().to_owned(),
            webhook_secret: self.webhook_secret.expose_secret().to_owned(),
        };
        let path = Self::path(data_dir);
        let write = || -> std::io::Result<()> {
            // A temporary file is made with mode 0600.
            let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
            file.write_all(&serde_json::to_vec_pretty(&saved)?)?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot save {}", path.display()))?;
        Ok(path)
    }

    pub(super) fn key(&self, source: &str) -> Result<PrivateKey> {
        PrivateKey::from_pem(self.private_key.expose_secret())
            .map_err(|cause| UnusableKey(source.to_owned(), cause).into())
    }

    fn from_variables() -> Result<Option<Self>> {
        let key = match (
            variable("ACS_PRIVATE_KEY_PATH"),
            variable("ACS_PRIVATE_KEY"),
        ) {
            (Some(_), Some(_)) => bail!("set only one of ACS_PRIVATE_KEY_PATH and ACS_PRIVATE_KEY"),
            (Some(path), None) if path.contains("PRIVATE KEY") => {
                bail!("ACS_PRIVATE_KEY_PATH holds a key, not a path; use ACS_PRIVATE_KEY for that")
            }
            (Some(path), None) => {
                let pem = fs::read(&path)
                    .with_context(|| format!("cannot read ACS_PRIVATE_KEY_PATH ({path})"))?;
                Some(("ACS_PRIVATE_KEY_PATH", Text::decode(pem).into_string()))
            }
            (None, pem) => pem.map(|pem| ("ACS_PRIVATE_KEY", pem)),
        };
        let (id, secret) = (variable("ACS_APP_ID"), variable("ACS_WEBHOOK_SECRET"));
        if id.is_none() && key.is_none() && secret.is_none() {
            return Ok(None);
        }
        let unset = |name: &str| anyhow!("{name} is not set; an App needs {VARIABLES}");
        let id = id.ok_or_else(|| unset("ACS_APP_ID"))?;
        let (source, pem) = key.ok_or_else(|| unset("ACS_PRIVATE_KEY_PATH"))?;
        let credentials = Self {
            app_id: id.trim().parse().map_err(|_| {
                anyhow!("ACS_APP_ID must be the number on the App's settings page, not {id:?}")
            })?,
            private_key: pem.into(),
            webhook_secret: secret.ok_or_else(|| unset("ACS_WEBHOOK_SECRET"))?.into(),
        };
        credentials.key(source)?;
        Ok(Some(credentials))
    }

    fn from_file(path: &Path) -> Result<Option<Self>> {
        let name = path.display();
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.with_context(|| format!("cannot read {name}"))?,
        };
        // The parser's own message could quote a secret.
        let saved: Saved = serde_json::from_slice(&bytes).map_err(|error| {
            anyhow!(
                "{name} is damaged at line {}; restore it or set {VARIABLES}",
                error.line()
            )
        })?;
        if saved.format != FORMAT {
            bail!("{name} was written by a newer version of acs");
        }
        let credentials = Self {
            app_id: saved.app_id,
            private_key: saved.private_key.into(),
            webhook_secret: saved.webhook_secret.into(),
        };
        credentials.key(&name.to_string())?;
        Ok(Some(credentials))
    }
}
