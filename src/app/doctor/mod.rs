//! Tries a server's set-up from end to end. It changes nothing on GitHub or in the database.

mod github;
mod machine;

use super::credentials::UnusableKey;
use super::{Credentials, Settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Health {
    Sound,
    /// The App works, with less than it could do or with a risk.
    Doubtful,
    Broken,
    /// What it depends on is broken.
    NotTried,
}

pub(crate) struct Diagnosis {
    pub part: &'static str,
    pub health: Health,
    pub found: String,
    pub cure: Option<String>,
}

/// Takes each result as it comes, since a clone may be slow.
struct Examination<'a> {
    settings: &'a Settings,
    report: &'a mut dyn FnMut(Diagnosis),
    /// GitHub's list shows that some server has taken a delivery.
    has_served: bool,
}

impl Examination<'_> {
    fn note(&mut self, part: &'static str, health: Health, found: String, cure: Option<String>) {
        (self.report)(Diagnosis {
            part,
            health,
            found,
            cure,
        });
    }

    fn sound(&mut self, part: &'static str, found: impl Into<String>) {
        self.note(part, Health::Sound, found.into(), None);
    }

    fn doubtful(&mut self, part: &'static str, found: impl Into<String>, cure: impl Into<String>) {
        self.note(part, Health::Doubtful, found.into(), Some(cure.into()));
    }

    fn broken(&mut self, part: &'static str, found: impl Into<String>, cure: impl Into<String>) {
        self.note(part, Health::Broken, found.into(), Some(cure.into()));
    }

    fn not_tried(&mut self, parts: &[&'static str], needed: &str) {
        for part in parts {
            self.note(part, Health::NotTried, format!("it needs {needed}"), None);
        }
    }
}

/// `repository` is the one to clone, as `OWNER/NAME`; by default the first that has a commit.
pub(crate) async fn examine(
    settings: &Settings,
    repository: Option<&str>,
    report: &mut dyn FnMut(Diagnosis),
) {
    let mut examination = Examination {
        settings,
        report,
        has_served: false,
    };
    let folder = settings.data_dir.display();
    let cure = "Set ACS_APP_ID, ACS_PRIVATE_KEY_PATH and ACS_WEBHOOK_SECRET as the server has them, \
                or ACS_DATA_DIR to its data folder. To register an App, run `acs serve` and open its link.";
    match Credentials::load(&settings.data_dir) {
        Ok(Some(credentials)) => examination.github(&credentials, repository).await,
        missing => {
            let cure = match &missing {
                Err(error) if error.is::<UnusableKey>() => {
                    "Generate a private key on the App's settings page, and give the whole .pem file as ACS_PRIVATE_KEY_PATH."
                }
                _ => cure,
            };
            let found = match missing {
                Err(error) => format!("{error:#}"),
                _ => format!("there are no credentials, in the variables or in {folder}"),
            };
            examination.broken("key", found, cure);
            examination.not_tried(github::PARTS, "the key");
        }
    }
    examination.database().await;
    examination.disk();
}
