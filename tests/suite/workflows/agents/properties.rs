//! What holds after any sequence of edits.

use std::collections::{BTreeMap, BTreeSet};

use acs::for_tests::config::Config;
use acs::for_tests::engine::Overlay;
use acs::for_tests::engine::SubagentTool;
use acs::for_tests::git::{Git, View};
use acs::for_tests::workflows::{Accept, Init, Outcome, Request};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{CANONICAL, CLAUDE, COPILOT, TestRepo, agent};

/// Each file with its tools key and some values for it. JSON is YAML, and for these values TOML.
const SIDES: [(&str, &str, &[&str]); 8] = [
    (
        CLAUDE,
        "tools",
        &[
            "\"Read\"",
            "\"Edit, Bash(git:*), Skill\"",
            "[\"Task\", \"mcp__db\"]",
            "[]",
        ],
    ),
    (
        COPILOT,
        "tools",
        &[
            "[\"read\"]",
            "[\"edit\", \"execute\", \"db/query\"]",
            "[]",
            "[\"*\"]",
        ],
    ),
    (
        ".gemini/agents/scout.md",
        "tools",
        &["[\"glob\"]", "[\"replace\", \"mcp_*\", \"ask_user\"]"],
    ),
    (
        ".opencode/agents/scout.md",
        "permission",
        &[
            "\"deny\"",
            "{\"edit\": \"ask\"}",
            "{\"bash\": {\"rm *\": \"deny\", \"*\": \"allow\"}}",
        ],
    ),
    (".cursor/agents/scout.md", "readonly", &["true", "false"]),
    (
        ".goose/recipes/scout.yaml",
        "extensions",
        &[
            "[]",
            "[{\"name\": \"developer\"}, {\"name\": \"db\", \"cmd\": \"x\"}]",
        ],
    ),
    (
        ".codex/agents/scout.toml",
        "sandbox_mode",
        &["\"read-only\"", "\"danger-full-access\""],
    ),
    (
        CANONICAL,
        "capabilities",
        &[
            "{}",
            "{\"tool_scopes\": [\"execute\"]}",
            "{\"tool_scopes\": [\"read\", \"edit\"], \"raw\": {\"claude\": \"Read\"}}",
        ],
    ),
];
const GUARDED: [&str; 7] = [
    "disallowedTools",
    "permissionMode",
    "hooks",
    "mcpServers",
    "memory",
    "model",
    "sub_recipes",
];
const ORDINARY: [&str; 3] = ["name", "description", "color"];
/// Some try to break out of their place.
const TEXTS: [&str; 7] = [
    "plain",
    "Agent",
    "a: b # c",
    "x\ntools: Bash\n",
    "---\ntools: Bash\n---",
    "\"\"\"\nsandbox_mode = 'x'",
    "é🙂\u{85}\t'",
];

#[derive(Clone, Debug)]
enum Move {
    /// `None` removes the key.
    Set(&'static str, &'static str, Option<String>),
    Body(&'static str, &'static str),
    Run(Request),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let file = || select(SIDES.map(|(file, ..)| file).to_vec());
    let text = || {
        proptest::option::weighted(
            0.8,
            select(&TEXTS[..]).prop_map(|text| json!(text).to_string()),
        )
    };
    let tools = select(&SIDES[..]).prop_flat_map(|(file, key, values)| {
        proptest::option::weighted(0.8, select(values))
            .prop_map(move |value| Move::Set(file, key, value.map(str::to_owned)))
    });
    let one = prop_oneof![
        2 => tools,
        1 => (file(), select(&GUARDED[..]), text()).prop_map(|(file, key, value)| Move::Set(file, key, value)),
        1 => select(vec![COPILOT, CANONICAL]).prop_map(|file| Move::Set(file, "handoffs", Some("[{\"agent\": \"boss\"}]".into()))),
        3 => (file(), select(&ORDINARY[..]), text()).prop_map(|(file, key, value)| Move::Set(file, key, value)),
        2 => (file(), select(&TEXTS[..])).prop_map(|(file, text)| Move::Body(file, text)),
        4 => select(vec![Request::Sync, Request::AcceptOrdinary]).prop_map(Move::Run),
    ];
    proptest::collection::vec(one, 1..16)
}

/// Files in memory over an empty repository, which the tests read and write with parsers of their own.
struct World<'a> {
    empty: &'a View,
    files: BTreeMap<String, String>,
}

impl<'a> World<'a> {
    fn new(empty: &'a View, keys: &str) -> Self {
        let mut world = Self {
            empty,
            files: [(CLAUDE.to_owned(), agent("scout", keys))].into(),
        };
        world.run(&Request::Init(Init {
            from: SubagentTool::Claude,
            to: SubagentTool::ALL.to_vec(),
            source_dir: None,
        }));
        for tool in SubagentTool::ALL {
            world.run(&Request::Include("scout".into(), tool));
        }
        world
    }

    fn run(&mut self, request: &Request) -> Outcome {
        let files = self
            .files
            .iter()
            .map(|(file, text)| (file.clone(), Some(text.clone().into_bytes())));
        let repo = Overlay::new(self.empty, files.collect());
        let outcome = acs::for_tests::run::plan_agents(
            &repo,
            &Config::default(),
            request,
            jiff::Timestamp::UNIX_EPOCH,
            BTreeSet::new(),
        )
        .unwrap();
        for write in &outcome.changes.writes {
            self.files.insert(
                write.path.clone(),
                String::from_utf8(write.after.clone().unwrap()).unwrap(),
            );
        }
        assert_eq!(outcome.after.problems, []);
        outcome
    }

    fn parse(&self, file: &str) -> (Value, &str) {
        let text = &self.files[file];
        match text
            .strip_prefix("---")
            .and_then(|rest| rest.split_once("\n---\n"))
        {
            Some((yaml, body)) => (serde_saphyr::from_str(&format!("{yaml}\n")).unwrap(), body),
            None if file.ends_with(".toml") => (toml::from_str(text).unwrap(), ""),
            None => (serde_saphyr::from_str(text).unwrap(), ""),
        }
    }

    fn edit(&mut self, edit: &Move) {
        let (Move::Set(file, ..) | Move::Body(file, _)) = *edit else {
            return;
        };
        let (mut keys, mut body) = self.parse(file);
        // A sync may have removed the last key.
        if keys.is_null() {
            keys = json!({});
        }
        let parse = |text: &String| serde_json::from_str::<Value>(text).unwrap();
        match edit {
            Move::Set(_, key, value) => {
                let is_raw = file == CANONICAL && (GUARDED.contains(key) || *key == "color");
                let holder = if is_raw {
                    &mut keys["raw_front_matter"]
                } else {
                    &mut keys
                };
                holder[key] = value.as_ref().map(parse).unwrap_or_default();
                holder
                    .as_object_mut()
                    .unwrap()
                    .retain(|_, value| !value.is_null());
                keys["kept"] = json!(true);
            }
            Move::Body(_, text) if file.ends_with(".toml") => {
                keys["developer_instructions"] = json!(text)
            }
            Move::Body(_, text) if file.ends_with(".yaml") => keys["instructions"] = json!(text),
            Move::Body(_, text) => body = text,
            Move::Run(_) => {}
        }
        let line = |(key, value): (&String, &Value)| {
            format!(
                "{key}: {}\n",
                value.to_string().replace('\u{85}', "\\u0085")
            )
        };
        let yaml: String = keys.as_object().unwrap().iter().map(line).collect();
        let text = match file.rsplit('.').next() {
            Some("toml") => toml::to_string(&keys).unwrap(),
            Some("yaml") => yaml,
            _ => format!("---\n{yaml}---\n{body}\n"),
        };
        self.files.insert(file.to_owned(), text);
    }

    /// Every key of every file that says what the agent may do.
    fn capabilities(&self) -> BTreeMap<String, String> {
        let mut found = BTreeMap::new();
        for (file, ..) in SIDES {
            let keys = self.parse(file).0;
            let tools = keys["native_front_matter"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(tool, keys)| (tool.as_str(), keys));
            for (place, keys) in [("", &keys), ("raw", &keys["raw_front_matter"])]
                .into_iter()
                .chain(tools)
            {
                for key in GUARDED
                    .into_iter()
                    .chain(SIDES.map(|(_, key, _)| key))
                    .chain(["handoffs"])
                {
                    found.extend(
                        keys.get(key)
                            .map(|value| (format!("{file} {place} {key}"), value.to_string())),
                    );
                }
            }
        }
        found
    }
}

fn check(test: impl Fn(World, Vec<Move>, SubagentTool) -> Result<(), TestCaseError>) {
    let repo = TestRepo::empty();
    let empty = Git::open(repo.path()).unwrap().snapshot(None).unwrap();
    let starts = select(vec![
        "",
        "tools: Read, Grep\n",
        "disallowedTools: Agent\ncolor: red\n",
        "tools: Edit, Bash\ndisallowedTools: Bash(rm:*)\nmodel: opus\n",
    ]);
    let config = ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    };
    let result = proptest::test_runner::TestRunner::new(config).run(
        &(starts, moves(), select(&SubagentTool::ALL[..])),
        |(keys, moves, framework)| test(World::new(&empty, keys), moves, framework),
    );
    result.unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn no_sequence_of_edits_and_syncs_changes_a_capability() {
    let writes = std::cell::Cell::new(0);
    check(|mut world, moves, _| {
        for step in moves.into_iter().chain([Move::Run(Request::Sync)]) {
            let Move::Run(request) = step else {
                world.edit(&step);
                continue;
            };
            let before = world.capabilities();
            let outcome = world.run(&request);
            prop_assert_eq!(world.capabilities(), before);
            let waiting = |status: &acs::for_tests::workflows::Status| {
                status
                    .results()
                    .filter(|(_, result)| result.differs() && result.is_capability())
                    .count()
            };
            prop_assert_eq!(
                waiting(&outcome.after),
                waiting(&outcome.before),
                "no proposal is forgotten"
            );
            writes.set(writes.get() + outcome.steps.len());
        }
        Ok(())
    });
    assert!(writes.get() > 0, "the syncs did something");
}

#[test]
fn taking_one_tool_and_then_the_canonical_side_settles_everything() {
    check(|mut world, moves, framework| {
        let accept = |take| {
            Request::Accept(Accept {
                slug: "scout".into(),
                field: None,
                take,
                only: Vec::new(),
                everywhere: false,
            })
        };
        for step in &moves {
            match step {
                Move::Run(_) => drop(world.run(&accept(Some(framework)))),
                edit => world.edit(edit),
            }
        }
        let taken = world.run(&accept(Some(framework))).after;
        let is_open = |(agent, result): &(
            &acs::for_tests::workflows::AgentSyncReport,
            &acs::for_tests::workflows::FieldResult,
        )| {
            // A name that the tool cannot load is not taken over for it.
            agent.tool == framework && result.differs() && result.field.name() != "name"
        };
        prop_assert!(
            taken.results().find(is_open).is_none(),
            "{:#?}",
            taken.results().find(is_open).map(|(_, result)| result)
        );
        world.run(&Request::Sync);
        world.run(&accept(None));
        let after = world.run(&Request::Sync).after;
        prop_assert!(
            after.is_in_step(),
            "{}",
            acs::for_tests::report::status_text(&after)
        );
        prop_assert!(world.run(&Request::Sync).changes.writes.is_empty());
        Ok(())
    });
}
