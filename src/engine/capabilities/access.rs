//! What an agent may use: a default, and rules of which the last that matches wins.

use std::fmt;

use serde_json::Value;

use super::SubagentTool;

pub(super) const MOST_RULES: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Read,
    Grep,
    Glob,
    Edit,
    Write,
    Shell,
    WebFetch,
    WebSearch,
    Agent,
    Todo,
    /// A server by its name, or `*` for all.
    Mcp(String),
    /// One that only this tool knows.
    Other(SubagentTool, String),
}

impl Kind {
    pub(crate) const COMMON: [Self; 10] = [
        Self::Read,
        Self::Grep,
        Self::Glob,
        Self::Edit,
        Self::Write,
        Self::Shell,
        Self::WebFetch,
        Self::WebSearch,
        Self::Agent,
        Self::Todo,
    ];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    /// The commands, paths or agents that match, or one tool of an MCP server.
    Pattern(String),
    /// A part of it that no other tool can name.
    Part(String),
}

/// Something that an agent may be let use, which its file calls a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Permission {
    pub kind: Kind,
    pub limit: Option<Limit>,
}

impl From<Kind> for Permission {
    fn from(kind: Kind) -> Self {
        Self { kind, limit: None }
    }
}

impl Permission {
    pub(crate) fn limited(kind: Kind, pattern: &str) -> Self {
        Self {
            kind,
            limit: (pattern != "*").then(|| Limit::Pattern(pattern.to_owned())),
        }
    }

    fn covers(&self, other: &Self) -> bool {
        let is_kind = match (&self.kind, &other.kind) {
            (Kind::Mcp(server), Kind::Mcp(_)) if server == "*" => true,
            (own, other) => own == other,
        };
        is_kind
            && match (&self.limit, &other.limit) {
                (None, _) => true,
                (Some(Limit::Pattern(own)), Some(Limit::Pattern(other))) => {
                    own == other
                        || own
                            .strip_suffix('*')
                            .is_some_and(|start| other.starts_with(start))
                }
                (own, other) => own == other,
            }
    }
}

/// By Claude Code's names, which most people know.
impl fmt::Display for Permission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Shell => formatter.write_str("Bash"),
            Kind::Todo => formatter.write_str("TodoWrite"),
            Kind::Mcp(server) => write!(formatter, "MCP server {server}"),
            Kind::Other(_, name) => formatter.write_str(name),
            kind => write!(formatter, "{kind:?}"),
        }?;
        match &self.limit {
            Some(Limit::Pattern(limit) | Limit::Part(limit)) => write!(formatter, "({limit})"),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Denied,
    Asks,
    Allowed,
}

#[derive(Clone, Debug)]
struct Rule {
    permission: Permission,
    level: Level,
    /// How its file wrote it.
    written: Option<(SubagentTool, Value)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub default: Level,
    rules: Vec<Rule>,
}

impl Access {
    pub(crate) fn new(default: Level) -> Self {
        Self {
            default,
            rules: Vec::new(),
        }
    }

    pub(crate) fn set(
        &mut self,
        permission: Permission,
        level: Level,
        written: Option<(SubagentTool, Value)>,
    ) {
        self.rules.push(Rule {
            permission,
            level,
            written,
        });
    }

    /// Comparing takes the square of the number of rules. Past any real list's length, the worst is assumed.
    pub(crate) fn or_worst(self) -> Self {
        if self.rules.len() > MOST_RULES {
            Self::new(Level::Allowed)
        } else {
            self
        }
    }

    pub(crate) fn level(&self, permission: &Permission) -> Level {
        self.rules
            .iter()
            .rfind(|rule| rule.permission.covers(permission))
            .map_or(self.default, |rule| rule.level)
    }

    pub(crate) fn permits(&self, kind: Kind) -> bool {
        self.level(&kind.into()) > Level::Denied
    }

    pub(crate) fn is_unrestricted(&self) -> bool {
        self.default == Level::Allowed && self.exceptions().is_empty()
    }

    /// Whether it gives everything but some denials, and other tools know one of those.
    pub(crate) fn is_denylist(&self) -> bool {
        let is_common = |(permission, level): &(Permission, Level)| {
            *level == Level::Denied && !matches!(permission.kind, Kind::Other(..))
        };
        self.default != Level::Denied && self.exceptions().iter().any(is_common)
    }

    /// The permissions that stand out from what is around them, wider ones first.
    pub(crate) fn exceptions(&self) -> Vec<(Permission, Level)> {
        let mut permissions = probes(&[self]);
        permissions.sort_by_key(|permission| {
            (
                permission.kind != Kind::Mcp("*".into()),
                permission.limit.is_some(),
            )
        });
        let mut so_far = Self::new(self.default);
        for permission in permissions {
            let level = self.level(&permission);
            if so_far.level(&permission) != level {
                so_far.set(permission, level, None);
            }
        }
        so_far
            .rules
            .into_iter()
            .map(|rule| (rule.permission, rule.level))
            .collect()
    }

    /// How a file of this tool wrote the rules that gave the permission this level.
    pub(crate) fn written(
        &self,
        tool: SubagentTool,
        permission: &Permission,
        level: Level,
    ) -> Vec<Value> {
        let rules = self
            .rules
            .iter()
            .filter(|rule| rule.permission == *permission && rule.level == level);
        rules
            .filter_map(|rule| rule.written.clone())
            .filter(|(by, _)| *by == tool)
            .map(|(_, value)| value)
            .collect()
    }

    /// What was denied in so many words, and still is.
    pub(crate) fn denials(&self) -> impl Iterator<Item = &Permission> {
        let stated = self
            .rules
            .iter()
            .filter(|rule| rule.level == Level::Denied && rule.written.is_some());
        stated
            .map(|rule| &rule.permission)
            .filter(|permission| self.level(permission) == Level::Denied)
    }

    /// This, changed just as another went from `old` to `new`. `None` if that changes nothing.
    pub(crate) fn follow(&self, old: &Self, new: &Self) -> Option<Self> {
        let choose = |own, old, new| if old == new { own } else { new };
        let mut followed = Self {
            default: choose(self.default, old.default, new.default),
            ..self.clone()
        };
        let mut permissions = probes(&[self, old, new]);
        permissions.sort_by_key(|permission| permission.limit.is_some());
        for permission in permissions {
            let level = choose(
                self.level(&permission),
                old.level(&permission),
                new.level(&permission),
            );
            if followed.level(&permission) != level {
                followed.set(permission, level, None);
            }
        }
        (followed.default != self.default || followed.rules.len() != self.rules.len())
            .then_some(followed)
    }

    /// What this permits and `before` did not, as a phrase.
    pub(crate) fn beyond(&self, before: &Self) -> Option<String> {
        let name =
            |permission: &Permission| match (before.level(permission), self.level(permission)) {
                (Level::Asks, Level::Allowed) => Some(format!("{permission} without asking")),
                (old, new) => (new > old).then(|| permission.to_string()),
            };
        let is_open = self.default > before.default;
        let mut permissions = probes(&[self, before]);
        // Where all are gained, only those that change things are worth naming.
        permissions.retain(|permission| {
            !is_open || matches!(permission.kind, Kind::Edit | Kind::Write | Kind::Shell)
        });
        let named = permissions
            .iter()
            .filter_map(name)
            .collect::<Vec<_>>()
            .join(", ");
        let but = if self
            .exceptions()
            .iter()
            .any(|(_, level)| *level == Level::Denied)
        {
            " that is not denied"
        } else {
            ""
        };
        match (is_open, named.is_empty()) {
            (true, true) => Some(format!("every tool{but}")),
            (true, false) => Some(format!("every tool{but}, among them {named}")),
            (false, _) => Some(named).filter(|named| !named.is_empty()),
        }
    }
}

/// Every permission on which these could differ from their defaults, each once.
fn probes(accesses: &[&Access]) -> Vec<Permission> {
    let named = accesses
        .iter()
        .flat_map(|access| &access.rules)
        .map(|rule| rule.permission.clone());
    let mut permissions = Vec::new();
    for permission in named.chain(Kind::COMMON.map(Permission::from)) {
        if !permissions.contains(&permission) {
            permissions.push(permission);
        }
    }
    permissions
}
