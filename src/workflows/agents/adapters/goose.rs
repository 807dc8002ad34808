//! Goose: a YAML recipe, whose tools come in whole extensions.

use serde_json::json;

use super::{Adapter, MARKDOWN, closed_list, name_of};
use crate::engine::capabilities::SubagentTool::Goose;

pub(crate) const ADAPTER: Adapter = Adapter {
    name_key: Some("title"),
    body_key: Some("instructions"),
    express: |access| {
        let extensions = closed_list(Goose, access, &|permission| {
            let name = name_of(Goose, permission, None)?;
            Some(json!({"type": if name == "todo" { "platform" } else { "builtin" }, "name": name}))
        });
        [extensions.map(Into::into), None]
    },
    caveat: |native| {
        let is_template = ["{{", "{%", "{#"]
            .iter()
            .any(|mark| native.body.contains(mark));
        (is_template && !native.keys.contains_key("parameters")).then_some(
            "Goose reads its instructions as a template, and they hold `{{`, `{%` or `{#`",
        )
    },
    ..MARKDOWN
};
