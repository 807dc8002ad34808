//! Reads literals out of manifests that are programs, without running them.

/// The contents of each quoted string on a line.
pub(super) fn quoted(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let (inside, after) = leading_string(&rest[rest.find(['"', '\''])?..])?;
        rest = after;
        Some(inside)
    })
}

/// The string that `text` starts with, and what follows it.
pub(super) fn leading_string(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    text[1..].split_once(quote)
}

/// Trimmed lines, without those that are blank or only a comment.
pub(super) fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
}

/// What follows `key` wherever it stands as a whole word, past `=`, `:` or `(`.
pub(super) fn values<'t>(text: &'t str, key: &'t str) -> impl Iterator<Item = &'t str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let places = code_lines(text)
        .flat_map(move |line| line.match_indices(key).map(move |(at, _)| (line, at)));
    places.filter_map(move |(line, at)| {
        let (before, after) = (&line[..at], &line[at + key.len()..]);
        (!before.ends_with(is_word) && !after.starts_with(is_word))
            .then(|| after.trim_start_matches([' ', '\t', '=', ':', '(']))
    })
}

/// The first plain string that is given to `key`.
pub(super) fn literal(text: &str, key: &str) -> Option<String> {
    let (value, _) = values(text, key).find_map(leading_string)?;
    (!value.is_empty() && !value.contains(['$', '{'])).then(|| value.to_owned())
}

/// The first run of digits and dots.
pub(super) fn number(text: &str) -> Option<&str> {
    let rest = &text[text.find(|c: char| c.is_ascii_digit())?..];
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.');
    Some(rest[..end.unwrap_or(rest.len())].trim_end_matches('.'))
}
