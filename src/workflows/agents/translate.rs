//! Between the canonical form and a tool's.
//!
//! Translation loses detail, so a canonical agent is never compared with a tool's copy directly. It is
//! first translated and read back, which gives it as that tool could have it.

use serde_json::{Value, json};

use super::adapters::{Native, adapter, field_of};
use super::agent::{AGENT_FIELDS, Agent, Field, Handoff};
use super::body;
use super::classifier::Record;
use super::grants::{self, Grants};
use crate::engine::capabilities::dialects::{self, text};
use crate::engine::capabilities::{SubagentTool, is_capability_key};
use crate::engine::path;
use crate::engine::yaml::Keys;

/// A tool's copy as an agent of its own, so that `raw_front_matter` holds that tool's keys.
pub(crate) fn read(
    tool: SubagentTool,
    slug: &str,
    source_path: &str,
    native: &Native,
) -> Result<Agent, String> {
    let adapter = adapter(tool);
    let value = |key: &str| native.keys.get(key).filter(|value| !value.is_null());
    let (body_markdown, invariant_core_markdown) = body::lift(&native.body);
    let mut agent = Agent {
        slug: slug.to_owned(),
        name: adapter
            .name_key
            .and_then(value)
            .map(text)
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| slug.to_owned()),
        description: value("description").map(text).unwrap_or_default(),
        body_markdown,
        invariant_core_markdown,
        source_path: source_path.to_owned(),
        ..Agent::default()
    };
    if let Some(handoffs) = value("handoffs").filter(|_| adapter.has_handoffs) {
        let handoff = |item: &Value| match item {
            Value::String(to) => Ok(Handoff {
                to: to.clone(),
                ..Handoff::default()
            }),
            _ => serde_json::from_value(item.clone())
                .map_err(|error| format!("in `handoffs`: {error}")),
        };
        let items = handoffs.as_array().ok_or("`handoffs` is not a list")?;
        agent.handoffs = items.iter().map(handoff).collect::<Result<_, _>>()?;
        agent.handoffs.retain(|handoff| !handoff.to.is_empty());
    }
    if let Some(tools) = value(tool.tools_key) {
        agent
            .capabilities
            .raw
            .insert(tool.id().to_owned(), grants::to_raw(tool, tools));
    }
    agent.capabilities.tool_scopes = grants::scopes(tool, &native.keys);
    grants::store_settings(&mut agent, tool, tool, &native.keys);
    Ok(agent)
}

/// What is compared of an agent that `read` gave. A field that the tool cannot hold is left out.
pub(crate) fn record(agent: &Agent, tool: SubagentTool, home: SubagentTool) -> Record {
    let adapter = adapter(tool);
    let mut record = agent.to_keys();
    if let Some(Value::Object(capabilities)) = record.get_mut("capabilities") {
        // The model is among the other keys too, and one change should be one proposal.
        capabilities.shift_remove("model_hint");
        if let Some(raw) = capabilities
            .get_mut("raw")
            .and_then(|raw| raw.get_mut(tool.id()))
        {
            *raw = grants::comparable(tool, raw);
        }
    }
    for (field, is_held) in [
        (Field::Name, adapter.name_key.is_some()),
        (Field::Handoffs, adapter.has_handoffs),
        (Field::SourcePath, tool == home),
    ] {
        if !is_held {
            record.shift_remove(field.name());
        }
    }
    record
}

/// The fields in which two agents that `read` gave differ.
pub(crate) fn differences(
    one: &Agent,
    other: &Agent,
    tool: SubagentTool,
    home: SubagentTool,
) -> Vec<Field> {
    let [one, other] = [one, other].map(|side| record(side, tool, home));
    let differs = |field: &Field| one.get(field.name()) != other.get(field.name());
    AGENT_FIELDS.into_iter().filter(differs).collect()
}

/// The file that the tool should have.
pub(crate) fn render(agent: &Agent, home: SubagentTool, tool: SubagentTool) -> Native {
    let adapter = adapter(tool);
    let mut keys = Keys::new();
    if let Some(key) = adapter.name_key {
        let name = match tool == home || tool.name_fault(&agent.name).is_none() {
            true => agent.name.clone(),
            false => agent.slug.to_lowercase().replace('.', "-"),
        };
        keys.insert(key.to_owned(), name.into());
    }
    if !agent.description.is_empty() {
        keys.insert("description".to_owned(), agent.description.as_str().into());
    }
    keys.extend(Grants { agent, home }.keys(tool));
    if adapter.has_handoffs && !agent.handoffs.is_empty() {
        let handoff = |handoff: &Handoff| {
            let label = handoff.label.as_ref().map(|label| ("label", json!(label)));
            let known = label.into_iter().chain([
                ("agent", json!(handoff.to)),
                ("prompt", json!(handoff.prompt)),
                ("send", json!(handoff.send)),
            ]);
            Value::Object(
                known
                    .map(|(key, value)| (key.to_owned(), value))
                    .chain(handoff.rest.clone())
                    .collect(),
            )
        };
        keys.insert(
            "handoffs".to_owned(),
            agent.handoffs.iter().map(handoff).collect(),
        );
    }
    Native {
        keys,
        body: agent.instructions(),
    }
}

/// Where in the tool's folder the agent's file belongs.
pub(crate) fn source_path(agent: &Agent, home: SubagentTool, tool: SubagentTool) -> String {
    let own = &agent.source_path;
    match tool == home && path::is_plain(own) && tool.slug_of(own) == Some(&agent.slug) {
        true => own.clone(),
        false => format!("{}{}", agent.slug, tool.endings[0]),
    }
}

/// The agent as this tool could have it. `keys_of` owns its `raw_front_matter`.
pub(crate) fn project(agent: &Agent, keys_of: SubagentTool, tool: SubagentTool) -> Agent {
    let native = render(agent, keys_of, tool);
    // Only malformed handoffs fail to be read, and these were just written.
    read(
        tool,
        &agent.slug,
        &source_path(agent, keys_of, tool),
        &native,
    )
    .unwrap_or_default()
}

/// Makes the keys of one field those of `from`.
pub(crate) fn copy_keys(tool: SubagentTool, field: Field, from: &Keys, to: &mut Keys) {
    let is_own = |key: &str| field_of(tool, key) == field;
    to.retain(|key, _| !is_own(key) || from.contains_key(key));
    to.extend(
        from.iter()
            .filter(|(key, _)| is_own(key))
            .map(|(key, value)| (key.clone(), value.clone())),
    );
}

/// The canonical agent with these fields of a tool's copy.
pub(crate) fn absorb(
    agent: &Agent,
    home: SubagentTool,
    tool: SubagentTool,
    copy: &Agent,
    fields: &[Field],
) -> Agent {
    let mut agent = agent.clone();
    let is_of_grants = |field: &&Field| matches!(field, Field::Capabilities | Field::Settings);
    if fields.iter().any(|field| is_of_grants(&field)) {
        let grants = Grants {
            agent: &agent,
            home,
        };
        let (theirs, mut keys) = (
            Grants {
                agent: copy,
                home: tool,
            }
            .stated(tool),
            grants.keys(tool),
        );
        for field in fields.iter().filter(is_of_grants) {
            copy_keys(tool, *field, &theirs, &mut keys);
        }
        agent = grants.with_keys(tool, &keys);
    }
    let others: Vec<Field> = (fields.iter().filter(|it| !is_of_grants(it)).copied()).collect();
    agent.take_fields(copy, &others);
    agent
}

/// A tool's copy as a new canonical agent.
pub(crate) fn adopt(copy: &Agent, home: SubagentTool, tool: SubagentTool) -> Agent {
    let mut agent = copy.clone();
    if tool != home {
        agent.capabilities.model_hint = None;
        let settings = std::mem::take(&mut agent.raw_front_matter);
        grants::store_settings(&mut agent, home, tool, &settings);
        agent.source_path = source_path(
            &Agent {
                slug: copy.slug.clone(),
                ..Agent::default()
            },
            home,
            home,
        );
    }
    agent
}

/// Whether the agent has a denylist, of which the tool's file would hold nothing.
pub(crate) fn loses_denylist(agent: &Agent, home: SubagentTool, tool: SubagentTool) -> bool {
    let grants = Grants { agent, home };
    grants.intended().is_denylist() && dialects::access(tool, &grants.keys(tool)).is_unrestricted()
}

/// Each way in which the tool's file differs in effect from what the agent is meant to be.
pub(crate) fn losses(agent: &Agent, home: SubagentTool, tool: SubagentTool) -> Vec<String> {
    let (grants, native) = (Grants { agent, home }, render(agent, home, tool));
    let (intended, actual) = (grants.intended(), dialects::access(tool, &native.keys));
    let mut losses = Vec::new();
    losses.extend(
        actual
            .beyond(&intended)
            .map(|tools| format!("wider: cannot express the restriction, so it also gets {tools}")),
    );
    losses.extend(
        intended
            .beyond(&actual)
            .map(|tools| format!("narrower: does not get {tools}")),
    );
    let mut left: Vec<String> = Vec::new();
    for other in SubagentTool::ALL.into_iter().filter(|other| *other != tool) {
        let is_tools = |key: &str| key == other.tools_key || Some(key) == other.second_tools_key;
        let stated = grants
            .stated(other)
            .into_iter()
            .filter(|(key, value)| is_capability_key(key) && !is_tools(key) && value != "inherit");
        left.extend(
            stated
                .filter(|(key, _)| !native.keys.contains_key(key))
                .map(|(key, _)| key),
        );
    }
    left.extend(
        (!agent.handoffs.is_empty() && !adapter(tool).has_handoffs).then(|| "handoffs".to_owned()),
    );
    left.sort();
    left.dedup();
    losses.extend((!left.is_empty()).then(|| format!("not carried over: {}", left.join(", "))));
    if agent.description.is_empty() && tool != SubagentTool::Cursor {
        losses.push("it has no description, which the tool requires".to_owned());
    }
    losses.extend((adapter(tool).caveat)(&native).map(str::to_owned));
    losses
}
