//! What a change lets a subagent or a skill do.

use acs::for_tests::engine::widenings;
use acs::for_tests::git::Git;

use super::*;

const SKILL: &str = ".claude/skills/tidy/SKILL.md";

/// Each as `file:line gains`, from the last commit to the work tree.
fn gains(repo: &TestRepo) -> Vec<String> {
    let git = Git::open(repo.path()).unwrap();
    let found = widenings(&git.commit("HEAD").unwrap(), &git.work_tree().unwrap());
    found
        .iter()
        .map(|found| format!("{}:{} {}", found.file, found.line, found.gains.join("; ")))
        .collect()
}

#[test]
fn each_kind_of_gain_is_named_and_its_reverse_is_not() {
    let opencode = ".opencode/agents/scout.md";
    let cases = [
        (CLAUDE, "tools: Read\n", "tools: Read, Bash\n", "4 Bash"),
        (CLAUDE, "tools: Bash(git:*)\n", "tools: Bash\n", "4 Bash"),
        (
            CLAUDE,
            "tools: mcp__db__read\n",
            "tools: mcp__db\n",
            "4 MCP server db",
        ),
        (
            CLAUDE,
            "tools: Read\n",
            "allowed-tools: Read\n",
            "1 every tool, among them Edit, Write, Bash",
        ),
        (
            CLAUDE,
            "disallowedTools: Write, Bash\n",
            "disallowedTools: Write\n",
            "4 Bash",
        ),
        (
            CLAUDE,
            "",
            "permissionMode: bypassPermissions\n",
            "4 `permissionMode: bypassPermissions`",
        ),
        (
            CLAUDE,
            "permissionMode: plan\n",
            "",
            "1 what `permissionMode: plan` withheld",
        ),
        (CLAUDE, "", "memory: user\n", "4 Read, Write and Edit"),
        (
            CLAUDE,
            "",
            "hooks:\n  Stop: [{command: x}]\n",
            "4 a hook on Stop",
        ),
        (
            CLAUDE,
            "mcpServers: [a]\n",
            "mcpServers: [a, {b: {command: x}}]\n",
            "4 the MCP server b",
        ),
        (
            COPILOT,
            "tools: [search/codebase]\n",
            "tools: [search]\n",
            "4 Grep, Glob",
        ),
        (COPILOT, "tools: []\n", "tools: ['*']\n", "4 every tool"),
        (COPILOT, "agents: [a]\n", "", "1 every subagent"),
        (
            COPILOT,
            "",
            "handoffs: [{agent: boss}]\n",
            "4 a handoff to boss",
        ),
        (
            ".cursor/agents/scout.md",
            "readonly: true\n",
            "readonly: false\n",
            "4 Edit, Write",
        ),
        (
            ".gemini/agents/scout.md",
            "tools: [glob]\n",
            "tools: [glob, mcp_*]\n",
            "4 MCP server *",
        ),
        (
            opencode,
            "permission: {bash: ask}\n",
            "permission: {bash: allow}\n",
            "4 Bash without asking",
        ),
        (
            SKILL,
            "allowed-tools: Read\n",
            "allowed-tools: Read Bash(rm:*)\n",
            "4 Bash(rm *) without asking",
        ),
        (
            SKILL,
            "disable-model-invocation: true\n",
            "",
            "1 what `disable-model-invocation: true` withheld",
        ),
    ];
    for (file, narrow, wide, expected) in cases {
        let repo = TestRepo::with(&[(file, &agent("scout", narrow))]);
        repo.write(file, agent("scout", wide));
        let found = gains(&repo);
        assert!(
            matches!(&found[..], [one] if one.starts_with(&format!("{file}:{expected}"))),
            "{wide}: {found:?}"
        );
        repo.commit("Widen");
        repo.write(file, agent("scout", narrow).replace("Help.", "Help more."));
        assert_eq!(gains(&repo), [""; 0], "{narrow}");
    }
}

#[test]
fn a_new_definition_is_named_only_for_what_its_caller_lacks() {
    let repo = TestRepo::with(&[("kit/.claude-plugin/plugin.json", "{}")]);
    repo.write(CLAUDE, SCOUT);
    repo.write(
        "tests/fixtures/.claude/agents/a.md",
        agent("a", "memory: user\n"),
    );
    repo.write(
        ".codex/agents/a.toml",
        "name = 'a'\nsandbox_mode = 'danger-full-access'\n",
    );
    repo.write(SKILL, "Mind this!`x`\nState: !`git status`\n");
    repo.write(
        ".claude/skills/tidy/mcp.json",
        "{\n  \"db\": {\"command\": \"x\"}\n}\n",
    );
    repo.write("kit/agents/a.md", agent("a", "memory: user\n"));
    assert_eq!(
        gains(&repo),
        [
            ".claude/skills/tidy/SKILL.md:2 the command `git status`, run when it loads",
            ".claude/skills/tidy/mcp.json:1 the MCP server db",
            ".codex/agents/a.toml:2 `sandbox_mode: danger-full-access`",
            "kit/agents/a.md:4 Read, Write and Edit, through a memory of scope user",
        ]
    );
}

#[test]
fn moving_a_file_hides_no_gain() {
    let repo = TestRepo::with(&[
        (CLAUDE, SCOUT),
        (".claude/agents/old.md", &agent("same", "tools: Read\n")),
    ]);
    repo.git(&["rm", "-qr", ".claude"]);
    repo.write(
        ".claude/agents/team/scout.md",
        SCOUT.replace("Glob", "Glob, Write"),
    );
    repo.write(
        ".claude/agents/new.md",
        agent("same", "tools: Read, Bash\n"),
    );
    assert_eq!(
        gains(&repo),
        [
            ".claude/agents/new.md:4 Bash",
            ".claude/agents/team/scout.md:4 Write"
        ]
    );
}

#[test]
fn a_list_too_long_to_compare_counts_as_every_tool() {
    let repo = TestRepo::with(&[(CLAUDE, SCOUT)]);
    let names: Vec<String> = (0..20_000).map(|number| format!("a{number}")).collect();
    repo.write(
        CLAUDE,
        SCOUT.replace("Glob", &format!("Agent({})", names.join(", "))),
    );
    assert_has(&gains(&repo)[0], &["every tool"]);
}

#[test]
fn each_gain_of_agent_config_is_named_and_its_reverse_is_not() {
    let (claude, codex) = (".claude/settings.json", ".codex/config.toml");
    let hook = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a"}]}]}}"#;
    let server = r#"{"mcpServers": {"db": {"command": "db"}}}"#;
    #[rustfmt::skip]
    let cases = [
        (claude, "{}", hook, "a hook on Stop"),
        ("kit/hooks/hooks.json", "{}", hook, "a hook on Stop"),
        (".github/hooks/audit.json", "{}", r#"{"hooks": {"preToolUse": [{"bash": "a"}]}}"#, "a hook on preToolUse"),
        (".mcp.json", "{}", server, "the MCP server db"),
        (".vscode/mcp.json", "{}", r#"{"servers": {"db": {"url": "https://db.invalid"}}}"#, "the MCP server db"),
        (".claude-plugin/marketplace.json", "{}", &format!(r#"{{"plugins": [{server}]}}"#), "the MCP server db"),
        (claude, "{}", r#"{"statusLine": {"command": "a"}}"#, "a command for `statusLine`"),
        (claude, r#"{"permissions": {"allow": ["Bash(git log)"]}}"#, r#"{"permissions": {"allow": ["Bash(git:*)"]}}"#, "Bash(git:*) without asking"),
        (claude, r#"{"permissions": {"deny": ["Read(.env)"]}}"#, "{}", "Read(.env), which was denied"),
        (claude, r#"{"permissions": {"deny": ["Bash"]}}"#, r#"{"permissions": {"ask": ["Bash"]}}"#, "Bash, which was denied"),
        (claude, "{}", r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#, "`defaultMode: bypassPermissions`"),
        (claude, r#"{"enabledPlugins": {"a@b": false}}"#, r#"{"enabledPlugins": {"a@b": true}}"#, "the plugin a@b"),
        (claude, r#"{"sandbox": {"enabled": true}}"#, "{}", "what the sandbox withheld"),
        (codex, "", "[mcp_servers.db]\ncommand = 'db'\n", "the MCP server db"),
        (codex, "", "approval_policy = 'never'\n", "`approval_policy: never`"),
        ("opencode.json", r#"{"permission": {"bash": {"rm *": "deny"}}}"#, r#"{"permission": {"bash": {"rm *": "ask"}}}"#, "bash rm *, which was denied"),
    ];
    for (file, narrow, wide, gain) in cases {
        let repo = TestRepo::with(&[(file, narrow)]);
        repo.write(file, wide);
        assert_eq!(gains(&repo), [format!("{file}:1 {gain}")]);
        let repo = TestRepo::with(&[(file, wide)]);
        repo.write(file, narrow);
        assert_eq!(gains(&repo), [""; 0], "{wide}");
    }
}

#[test]
fn a_hook_gains_by_its_command_and_not_by_its_layout_or_its_folder() {
    let file = "kit/hooks/hooks.json";
    let hook = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a"}]}]}}"#;
    let repo = TestRepo::with(&[(file, hook)]);
    let anew = "{\"hooks\": {\"Stop\": [{\"hooks\": [\n{\"command\": \"a\", \"timeout\": 5}]}]}}";
    repo.write(file, anew);
    assert_eq!(gains(&repo), [""; 0]);
    repo.write(file, anew.replace("\"a\"", "\"b\""));
    assert_eq!(gains(&repo), [format!("{file}:2 a hook on Stop")]);
    repo.git(&["rm", "-qrf", "kit"]);
    repo.write("tools/hooks/hooks.json", hook);
    assert_eq!(gains(&repo), [""; 0]);
}

#[test]
fn a_local_check_of_a_change_warns_of_a_gain_too() {
    let repo = TestRepo::with(&[(CLAUDE, SCOUT), ("AGENTS.md", "# Kiln\n")]);
    replace(&repo, CLAUDE, "Glob", "Glob, Bash");
    repo.commit("Give it a shell");
    let run = repo.acs(&["check", "--base", "HEAD^"]);
    assert_eq!(run.code, 0);
    assert_has(
        &run.stdout,
        &[".claude/agents/scout.md:4: this subagent gains", "Bash"],
    );
    let run = repo.acs(&["check", "--base", "HEAD^", "--format", "github"]);
    assert_has(
        &run.stdout,
        &["::warning file=.claude/agents/scout.md,line=4"],
    );
    assert!(
        !repo
            .acs(&["check", "--base", "HEAD"])
            .stdout
            .contains("gains")
    );
}
