//! What an agent may do, from one tool to another.

use super::*;

const OPENCODE: &str = ".opencode/agents/scout.md";

#[test]
fn each_framework_gets_its_own_form() {
    let repo = team(
        &[(
            CLAUDE,
            &SCOUT.replace("Glob", "Glob, mcp__docs__find\nmodel: opus"),
        )],
        "all",
    );
    let markdown = |keys: &str| format!("---\n{keys}---\nLook around.\n");
    for (file, expected) in [
        (COPILOT, markdown("name: scout\ndescription: Finds things\ntools: [\"read\", \"search\", \"docs/find\"]\n")),
        (".gemini/agents/scout.md", markdown("name: scout\ndescription: Finds things\ntools: [\"read_file\", \"grep_search\", \"glob\", \"mcp_docs_find\"]\n")),
        (".cursor/agents/scout.md", markdown("name: scout\ndescription: Finds things\nreadonly: true\n")),
        (OPENCODE, markdown("description: Finds things\npermission:\n  \"*\": deny\n  read: allow\n  grep: allow\n  glob: allow\n  docs_find: allow\n")),
        (".codex/agents/scout.toml", "name = \"scout\"\ndescription = \"Finds things\"\nsandbox_mode = \"read-only\"\ndeveloper_instructions = \"\"\"\nLook around.\n\"\"\"\n".into()),
        (".goose/recipes/scout.yaml", "title: scout\ndescription: Finds things\nextensions:\n  - type: builtin\n    name: developer\ninstructions: |\n  Look around.\n".into()),
        (CANONICAL, markdown(
            "slug: \"scout\"\nname: \"scout\"\ndescription: \"Finds things\"\nsource_path: \"scout.md\"\ncapabilities:\n  tool_scopes: [read, search]\n  raw: {\"claude\": \"Read, Grep, Glob, mcp__docs__find\"}\n  model_hint: \"opus\"\nhandoffs: []\nraw_front_matter: {\"model\": \"opus\"}\n",
        )),
    ] {
        assert_eq!(repo.read(file), expected);
    }
}

/// What `init` says that it could not translate, as `agent framework message`.
fn losses(repo: &TestRepo) -> String {
    let status = agents(repo, "status --format json", 0).json();
    let line = |loss: &serde_json::Value| {
        ["agent", "framework", "message"]
            .map(|key| loss[key].as_str().unwrap())
            .join(" ")
            + "\n"
    };
    status["losses"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn no_tools_key_stays_none_and_no_copy_of_a_denylist_is_unrestricted_unasked() {
    let repo = TestRepo::with(&[
        (".claude/agents/free.md", &agent("free", "")),
        (
            ".claude/agents/solo.md",
            &agent("solo", "disallowedTools: Agent\n"),
        ),
        (
            CLAUDE,
            &agent("scout", "disallowedTools: Write, Edit, Bash\n"),
        ),
    ]);
    assert_has(
        &agents(&repo, "init --from claude --to all", 0).stdout,
        &[
            "acs agents include solo codex",
            "acs agents include solo cursor",
        ],
    );
    assert_in_step(&repo);
    for file in [".github/agents/free.agent.md", ".gemini/agents/free.md"] {
        assert!(!repo.read(file).contains("tools"), "{file}");
    }
    for (file, keys) in [
        (
            COPILOT,
            "tools: [\"read\", \"search\", \"web\", \"agent\", \"todo\"]\n",
        ),
        (
            ".gemini/agents/scout.md",
            "\"glob\", \"web_fetch\", \"google_web_search\", \"write_todos\", \"mcp_*\"]\n",
        ),
        (
            ".goose/recipes/scout.yaml",
            "extensions:\n  - type: platform\n    name: todo\ninstr",
        ),
        (CODEX, "read-only"),
        (
            ".github/agents/solo.agent.md",
            "\"execute\", \"web\", \"todo\"]",
        ),
        (".opencode/agents/solo.md", "permission:\n  task: deny\n"),
    ] {
        assert_has(&repo.read(file), &[keys]);
    }
    let cursor = repo.path().join(".cursor/agents/solo.md");
    agents(&repo, "sync", 0);
    assert!(!cursor.exists());
    assert_has(
        &agents(&repo, "include solo cursor", 0).stdout,
        &["cursor, solo: wider", "also gets Agent"],
    );
    assert!(cursor.exists());
    assert_in_step(&repo);
}

#[test]
fn a_limited_tool_is_left_out_and_a_merged_one_is_announced() {
    let keys = "tools: Edit, Bash(git diff:*), Agent(a, b)\npermissionMode: plan\nhooks:\n  PreToolUse: []\n";
    let repo = team(&[(CLAUDE, &agent("scout", keys))], "copilot,opencode");
    assert_has(&repo.read(COPILOT), &["tools: [\"edit\"]\n"]);
    assert_has(
        &repo.read(OPENCODE),
        &[
            "  bash:\n    \"*\": deny\n    git diff *: allow\n",
            "    b: allow\n",
        ],
    );
    assert_has(
        &losses(&repo),
        &[
            "copilot wider: cannot express the restriction, so it also gets Write\n",
            "copilot narrower: does not get Bash(git diff *), Agent(a), Agent(b)\n",
            "copilot not carried over: hooks, permissionMode\n",
        ],
    );
}

#[test]
fn every_framework_can_be_the_source() {
    for (framework, file, text, claude) in [
        (
            "copilot",
            COPILOT,
            "---\nname: \"Scout: é\"\ndescription: d\ntools: ['read', 'web/fetch']\nhandoffs:\n  - label: Go\n    agent: boss\n    model: m\n---\nLook.\n",
            "name: scout\ndescription: d\ntools: Read, WebFetch\n",
        ),
        (
            "gemini",
            ".gemini/agents/scout.md",
            "---\nname: scout\ndescription: d\ntools:\n  - glob\ntemperature: 0.2\n---\nLook.\n",
            "tools: Glob\n",
        ),
        (
            "opencode",
            ".opencode/agent/scout.md",
            "---\ndescription: d\ntools:\n  write: false\npermission:\n  bash:\n    \"*\": allow\n    \"rm *\": deny\n---\nLook.\n",
            "disallowedTools: Edit, Write, Bash(rm:*)\n",
        ),
        (
            "cursor",
            ".cursor/agents/scout.md",
            "---\ndescription: d\nreadonly: true\n---\nLook.\n",
            "disallowedTools: Edit, Write\n",
        ),
        (
            "codex",
            ".codex/agents/scout.toml",
            "name = 'scout'\ndescription = 'd'\ndeveloper_instructions = 'Look.'\n[mcp_servers.docs]\nurl = 'x'\n",
            "description: d\n---\n",
        ),
        (
            "goose",
            ".goose/recipes/scout.yaml",
            "title: scout\ndescription: d\ninstructions: Look.\nextensions:\n- {type: builtin, name: developer, available_tools: [shell]}",
            "tools: Bash\n",
        ),
    ] {
        let repo = TestRepo::with(&[(file, text)]);
        agents(&repo, &format!("init --from {framework} --to all"), 0);
        assert_in_step(&repo);
        assert_eq!(repo.read(file), text);
        assert_has(&repo.read(CLAUDE), &[claude, "\nLook.\n"]);
    }
}

#[test]
fn an_accepted_change_reaches_the_other_tools_as_that_change_alone() {
    let repo = team(
        &[(CLAUDE, &agent("scout", "tools: Grep, WebFetch, Skill\n"))],
        "copilot",
    );
    replace(&repo, COPILOT, "\"web\"", "\"execute\"");
    agents(&repo, "accept scout --take copilot", 0);
    assert_eq!(
        differences(&repo),
        ["scout claude capabilities canonical-moved proposal"]
    );
    agents(&repo, "accept scout --take canonical", 0);
    assert_has(&repo.read(CLAUDE), &["tools: Grep, Skill, Bash\n"]);
    assert_in_step(&repo);
}

#[test]
fn an_edit_of_the_canonical_scopes_is_a_proposal_for_every_tool() {
    let repo = team(&[(CLAUDE, SCOUT)], "copilot,cursor");
    replace(&repo, CANONICAL, "[read, search]", "[read, edit]");
    assert_has(
        &agents(&repo, "accept --all-ordinary", 0).stdout,
        &["Nothing to write"],
    );
    assert_eq!(differences(&repo).len(), 3);
    agents(&repo, "accept scout --take canonical", 0);
    assert_has(&repo.read(CLAUDE), &["tools: Read, Edit, Write\n"]);
    assert!(!repo.read(".cursor/agents/scout.md").contains("readonly"));
    assert_in_step(&repo);
}

#[test]
fn the_order_of_opencode_rules_is_a_capability() {
    let repo = team(&[(CLAUDE, SCOUT)], "opencode");
    replace(
        &repo,
        OPENCODE,
        "  \"*\": deny\n  read: allow\n",
        "  read: allow\n  \"*\": deny\n",
    );
    assert_eq!(
        differences(&repo),
        ["scout opencode capabilities native-moved proposal"]
    );
    agents(&repo, "accept scout --take canonical", 0);
    assert_in_step(&repo);
}

#[test]
fn a_tools_own_key_stays_with_that_tool() {
    let repo = team(&[(CLAUDE, &agent("scout", "color: red\n"))], "gemini");
    replace(
        &repo,
        ".gemini/agents/scout.md",
        "name:",
        "temperature: 0.5\nname:",
    );
    assert_eq!(
        differences(&repo),
        ["scout gemini raw_front_matter native-moved apply"]
    );
    agents(&repo, "sync", 0);
    assert_has(
        &repo.read(CANONICAL),
        &[
            "raw_front_matter: {\"color\": \"red\"}\nnative_front_matter: {\"gemini\": {\"temperature\": 0.5}}\n",
        ],
    );
    assert_in_step(&repo);
}

#[test]
fn an_agent_with_nothing_but_instructions_reaches_every_tool() {
    let repo = TestRepo::with(&[(
        ".codex/agents/scout.toml",
        "developer_instructions = 'Look.'\n",
    )]);
    assert_has(
        &agents(&repo, "init --from codex --to all", 0).stdout,
        &["no description"],
    );
    assert_eq!(repo.read(OPENCODE), "---\n---\nLook.\n");
    assert_in_step(&repo);
}
