//! Which files can keep a name in use.

use crate::engine::known::files::{
    FileType, file_type, is_foreign_folder, is_test, is_test_folder,
};
use crate::engine::path;

/// JSON that lies deeper than this is mostly data, and there may be much of it.
const MAX_SETTINGS_DEPTH: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The project's code, scripts and settings.
    Own,
    Test,
    /// Vendored code, fixtures, data, and files of unknown kinds. They are read only to confirm a loss.
    Other,
}

impl Scope {
    /// `None` for prose, which may keep an old name for ever, and for what holds no names.
    pub(crate) fn of(file: &str) -> Option<Self> {
        let (name, kind) = (path::file_name(file), file_type(file));
        let extension = path::extension(file);
        let is_prose_or_data = match kind {
            Some(FileType::Doc | FileType::LooseData) => true,
            Some(FileType::Data) => name != "CMakeLists.txt",
            _ => extension.is_none() && name.ends_with("rules"),
        };
        // Our own config names what it dismisses.
        if is_prose_or_data || name.contains("-lock.") || file == ".github/acs.yml" {
            return None;
        }
        let folders = || path::parent(file).split('/');
        let is_bulk = match extension {
            Some("json") => folders().count() > MAX_SETTINGS_DEPTH,
            Some("jsonl" | "ipynb") => true,
            Some(_) => name.contains(".min.") || (kind.is_none() && !name.starts_with(".env")),
            None => false,
        };
        Some(if is_bulk || folders().any(is_foreign_folder) {
            Self::Other
        } else if is_test(file) || folders().any(is_test_folder) {
            Self::Test
        } else {
            Self::Own
        })
    }
}
