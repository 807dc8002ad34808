//! JSON, TOML and YAML, all read into one kind of value.

use serde_json::Value;

use crate::engine::path;

pub(super) fn parse(file: &str, text: &str) -> Result<Value, String> {
    match path::extension(file) {
        Some("toml") => toml::from_str(text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = crate::engine::text::line_number(text, start);
            format!("{} on line {line}", error.message())
        }),
        Some("yml" | "yaml") => {
            let options = serde_saphyr::options! { strict_booleans: true };
            serde_saphyr::from_str_with_options(text, options).map_err(|error| error.to_string())
        }
        // The strict parser is the faster one, and few files hold comments.
        _ => match serde_json::from_str(text) {
            Ok(value) => Ok(value),
            Err(_) => jsonc_parser::parse_to_serde_value(text, &Default::default())
                .map_err(|error| error.to_string()),
        },
    }
    .and_then(|value: Value| match value {
        Value::Object(_) => Ok(value),
        _ => Err("it holds no keys and values".to_owned()),
    })
}

/// A string that is not empty.
pub(super) fn string(value: &Value) -> Option<String> {
    let text = value.as_str()?.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

/// The keys and values of a table, and none of anything else.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// A string alone, or those of a list.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let listed = items(value).filter_map(Value::as_str);
    value.as_str().into_iter().chain(listed)
}
