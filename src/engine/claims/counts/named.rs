//! The files and folders that a piece of text names.

use crate::engine::claims::Scope;
use crate::engine::document::diagram::Node;
use crate::engine::path;
use crate::engine::repo::Resolved;

/// The words of `text` that have a slash or an extension.
pub fn path_words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "`()[],;:|\"#（）：，、。".contains(c))
        .map(|word| word.trim_end_matches('.'))
        .map(|word| {
            word.strip_prefix("**")
                .and_then(|bold| bold.strip_suffix("**"))
                .unwrap_or(word)
        })
        .filter(|word| {
            let has_extension =
                path::extension(word).is_some_and(|end| end.starts_with(char::is_alphabetic));
            word.contains(char::is_alphabetic) && (word.contains('/') || has_extension)
        })
}

/// What `name` means at `offset`: a path from the file's own folders or from one named nearby, or
/// the end of exactly one path.
pub fn resolve(scope: &Scope, name: &str, offset: usize) -> Option<String> {
    let from = |folders: Vec<String>| {
        folders.iter().find_map(|folder| {
            match scope.survey.repo.resolve(&path::join(folder, name)?) {
                Resolved::Found(real) => Some(real),
                _ => None,
            }
        })
    };
    from(scope.own_folders()).or_else(|| {
        match scope.survey.tree.ending_in(name.trim_matches('/'))[..] {
            [] => None,
            [only] => Some(only.to_owned()),
            _ => from(scope.named_folders(offset)),
        }
    })
}

/// The path of a diagram's entry. The diagram's root may be the repository's name.
pub fn resolve_node(scope: &Scope, node: &Node) -> Option<String> {
    let without_root = || {
        let (root, rest) = node.path.split_once('/')?;
        let is_elsewhere = root.starts_with(['~', '$', '<'])
            || resolve(scope, root, node.name.start)
                .is_some_and(|found| found == root && rest.contains('/'));
        (!is_elsewhere).then(|| resolve(scope, rest, node.name.start))?
    };
    resolve(scope, &node.path, node.name.start).or_else(without_root)
}
