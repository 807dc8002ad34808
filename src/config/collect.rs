//! The `collect` section.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::parse::GlobText;
use crate::engine::facts::Ecosystem;
use crate::engine::path;

/// Settings for `acs collect`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CollectConfig {
    /// The folder that holds a folder for each job.
    pub jobs_root: FolderText,
    /// A document that belongs to no job goes to `context` in this folder.
    pub docs_root: FolderText,
    /// Where each ecosystem's libraries are documented: an address with `{name}` and `{version}`, or `off`.
    pub sites: BTreeMap<Ecosystem, SiteText>,
    /// The same for single libraries, by name. It is used for a private one too.
    pub libraries: BTreeMap<String, SiteText>,
    /// Whether to use the built-in sites for other ecosystems. By default the command line does and the App does not.
    pub default_sites: Option<bool>,
    /// Globs for the names of packages that are never sent to a documentation site.
    pub private_packages: Vec<GlobText>,
    /// Globs for the names of packages that are public, though they look private.
    pub public_packages: Vec<GlobText>,
}

impl Default for CollectConfig {
    fn default() -> Self {
        Self {
            jobs_root: FolderText("jobs".to_owned()),
            docs_root: FolderText("docs".to_owned()),
            sites: BTreeMap::new(),
            libraries: BTreeMap::new(),
            default_sites: None,
            private_packages: Vec::new(),
            public_packages: Vec::new(),
        }
    }
}

/// A folder inside the repository.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct FolderText(pub String);

impl TryFrom<String> for FolderText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let folder = text.trim_start_matches("./").trim_end_matches('/');
        match path::is_plain(folder) {
            true => Ok(Self(folder.to_owned())),
            false => Err(format!("`{text}` is not a folder inside the repository")),
        }
    }
}

/// An http or https address, or `off`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct SiteText(pub String);

impl TryFrom<String> for SiteText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let filled = text.replace("{name}", "a").replace("{version}", "a");
        let is_address =
            url::Url::parse(&filled).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        match text == "off" || (is_address && !filled.contains(['{', '}'])) {
            true => Ok(Self(text)),
            false => Err(format!(
                "`{text}` is neither `off` nor an http or https address whose only placeholders are {{name}} and {{version}}"
            )),
        }
    }
}
