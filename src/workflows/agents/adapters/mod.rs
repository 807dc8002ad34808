//! What each tool calls an agent's fields, and how it is told what the agent may use.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod goose;
mod opencode;

use serde_json::Value;

use super::agent::Field;
use crate::engine::capabilities::{Access, Kind, Level, Limit, Permission, SubagentTool, dialects};
use crate::engine::yaml::Keys;

/// One tool's file without its syntax.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Native {
    pub keys: Keys,
    pub body: String,
}

pub(crate) struct Adapter {
    pub name_key: Option<&'static str>,
    /// Where the instructions are a key, and not the rest of a Markdown file.
    pub body_key: Option<&'static str>,
    pub has_handoffs: bool,
    /// The values of its first and second tools key that come nearest to this access.
    pub express: fn(&Access) -> [Option<Value>; 2],
    /// What a person should know about this file, beyond what it grants.
    pub caveat: fn(&Native) -> Option<&'static str>,
}

const MARKDOWN: Adapter = Adapter {
    name_key: Some("name"),
    body_key: None,
    has_handoffs: false,
    express: |_| [None, None],
    caveat: |_| None,
};

pub(crate) fn adapter(tool: SubagentTool) -> &'static Adapter {
    match tool {
        SubagentTool::Claude => &claude::ADAPTER,
        SubagentTool::Codex => &codex::ADAPTER,
        SubagentTool::Copilot => &copilot::ADAPTER,
        SubagentTool::Cursor => &cursor::ADAPTER,
        SubagentTool::Gemini => &gemini::ADAPTER,
        SubagentTool::Goose => &goose::ADAPTER,
        SubagentTool::OpenCode => &opencode::ADAPTER,
    }
}

/// The field that a key belongs to.
pub(crate) fn field_of(tool: SubagentTool, key: &str) -> Field {
    let adapter = adapter(tool);
    match key {
        "description" => Field::Description,
        "handoffs" if adapter.has_handoffs => Field::Handoffs,
        _ if adapter.name_key == Some(key) => Field::Name,
        _ if key == tool.tools_key => Field::Capabilities,
        _ => Field::Settings,
    }
}

/// A permission's name in a tool. `mcp` is what goes before a server's name, and between that and its part.
///
/// One that is limited in a way that the tool cannot say has no name, so it is not granted.
fn name_of(
    tool: SubagentTool,
    permission: &Permission,
    mcp: Option<(&str, &str)>,
) -> Option<String> {
    match (&permission.kind, &permission.limit) {
        (Kind::Mcp(server), None) if server == "*" => {
            (tool == SubagentTool::Gemini).then(|| "mcp_*".to_owned())
        }
        (Kind::Mcp(server), None) => {
            mcp.map(|(start, divider)| format!("{start}{server}{divider}*"))
        }
        (Kind::Mcp(server), Some(Limit::Pattern(name))) => {
            mcp.map(|(start, divider)| format!("{start}{server}{divider}{name}"))
        }
        (_, Some(_)) => None,
        (Kind::Other(owner, name), None) => (*owner == tool).then(|| name.clone()),
        (kind, None) => {
            let mut names = dialects::names(tool).iter();
            names
                .find(|(_, kinds)| kinds.contains(kind))
                .map(|(name, _)| (*name).to_owned())
        }
    }
}

/// These permissions as their file wrote them, or else by `name`, each once.
fn spell(
    tool: SubagentTool,
    access: &Access,
    permissions: &[(Permission, Level)],
    name: &dyn Fn(&Permission) -> Option<Value>,
) -> Vec<Value> {
    let mut names = Vec::new();
    for (permission, level) in permissions {
        let mut written = access.written(tool, permission, *level);
        if written.is_empty() {
            written.extend(name(permission));
        }
        for name in written {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

/// The permissions to list, for an agent that gets no others. One that gets all the rest has no list.
fn allowlist(
    tool: SubagentTool,
    access: &Access,
    name: &dyn Fn(&Permission) -> Option<Value>,
) -> Option<Vec<Value>> {
    let mut permissions = access.exceptions();
    permissions.retain(|(_, level)| *level > Level::Denied);
    (access.default == Level::Denied).then(|| spell(tool, access, &permissions, name))
}

/// The same for a tool that cannot deny. A denylist becomes a list of the names that give nothing which it denies.
fn closed_list(
    tool: SubagentTool,
    access: &Access,
    name: &dyn Fn(&Permission) -> Option<Value>,
) -> Option<Vec<Value>> {
    if !access.is_denylist() {
        return allowlist(tool, access, name);
    }
    let mut denied = access.exceptions();
    denied.retain(|(_, level)| *level == Level::Denied);
    let is_denied = |kind: &Kind| {
        denied.iter().any(|(it, _)| {
            it.kind == *kind || matches!((&it.kind, kind), (Kind::Mcp(_), Kind::Mcp(_)))
        })
    };
    let is_free = |kind: &Kind| {
        let set = dialects::names(tool).iter().find(|it| it.1.contains(kind));
        !is_denied(kind) && set.is_none_or(|(_, kinds)| !kinds.iter().any(is_denied))
    };
    let kinds = Kind::COMMON.into_iter().chain([Kind::Mcp("*".into())]);
    let free = kinds.filter(is_free).map(|it| (it.into(), Level::Allowed));
    Some(spell(tool, access, &Vec::from_iter(free), name))
}

/// For a tool whose only key is a list of names. `mcp` is as for [`name_of`].
fn listed(tool: SubagentTool, access: &Access, mcp: (&str, &str)) -> [Option<Value>; 2] {
    let name = |permission: &Permission| name_of(tool, permission, Some(mcp)).map(Value::from);
    [closed_list(tool, access, &name).map(Value::from), None]
}

fn is_read_only(access: &Access) -> bool {
    !access.permits(Kind::Edit) && !access.permits(Kind::Write)
}
