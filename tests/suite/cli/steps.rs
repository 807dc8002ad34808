//! The best step that a report prints for each shape of text, and the document that it leaves.

use super::next_steps::shell;
use crate::support::repo::TestRepo;
use crate::support::shop::{assert_has, project, source};

const FILES: [&str; 5] = [
    "src/cart.py",
    "src/tax.py",
    "src/main.py",
    "src/old/fax.py",
    "src/old/telex.py",
];

/// Runs the first command of each finding in one report, in both orders. Each must leave `after`.
#[track_caller]
pub(super) fn assert_finished(repo: &TestRepo, file: &str, after: &str) {
    let report = repo.acs(&["check"]).stdout;
    let helps = report.lines().filter(|line| line.contains("help: to "));
    let mut commands: Vec<&str> = helps.map(|it| &it[it.find("acs ").unwrap()..]).collect();
    commands.push("acs fix");
    for _ in 0..2 {
        repo.git(&["restore", "."]);
        for command in &commands {
            let run = shell(repo.path(), command);
            assert_eq!(run.code, 0, "{command}\n{run:#?}\n{report}");
        }
        assert_eq!(repo.read(file), after, "{report}");
        assert_eq!(repo.false_claims(), [""; 0]);
        commands.reverse();
    }
}

/// `src/old/` is deleted.
#[track_caller]
fn assert_leaves(before: &str, after: &str) {
    let repo = project(before, &FILES);
    repo.commit_removal("src/old");
    assert_finished(&repo, "CLAUDE.md", after);
}

#[test]
fn true_text_on_the_same_line_stays() {
    for (before, after) in [
        (
            "Totals are in `src/cart.py`. Always send with `src/old/fax.py`. Be brief.\n",
            "Totals are in `src/cart.py`. Be brief.\n",
        ),
        (
            "Always test `src/cart.py` (it calls `src/old/fax.py`) first.\n",
            "Always test `src/cart.py` first.\n",
        ),
        (
            "Always test `src/cart.py`, `src/old/fax.py` and `src/old/telex.py`.\n",
            "Always test `src/cart.py`.\n",
        ),
        (
            "Totals are in `src/cart.py`. Always send orders to the warehouse\nwith `src/old/fax.py`.\n",
            "Totals are in `src/cart.py`.\n",
        ),
    ] {
        assert_leaves(before, after);
    }
}

#[test]
fn a_sentence_that_is_partly_true_is_to_be_rewritten() {
    let repo = project("Always call `src/old/fax.py` from `src/cart.py`.\n", &FILES);
    repo.commit_removal("src/old");
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "help: to rewrite the line");
    assert!(!report.contains("to delete"), "{report}");
    let run = repo.acs(&["accept", "CLAUDE.md:1", "--line", "TEXT"]);
    assert_has(&run.stderr, "stands for your own words");
}

#[test]
fn nothing_is_left_empty() {
    let (head, tail) = ("# Shop\n\nBe brief.\n\n", "## Style\n\nBe kind.\n");
    for section in [
        "## Sending\n\nRun this:\n\n```sh\n# By fax\npython src/old/fax.py \\\n  --now\n```\n\n",
        "## Senders\n\n| File | Job |\n|---|---|\n| `src/old/fax.py` | Sends |\n| `src/old/telex.py` | Types |\n\n",
        "## Senders\n\n### Paper\n\n**Files**\n- `src/old/fax.py` - always sends\n  - It is slow\n\n",
        "## `src/old/fax.py`\n\nIt sends orders.\n\n- It is slow\n\n",
    ] {
        let before = [head, section, tail].concat();
        assert_leaves(&before, &[head, tail].concat());
    }
    let before = format!("{head}## Sending\n\nAlways use `src/old/fax.py`.");
    assert_leaves(&before.replace('\n', "\r\n"), "# Shop\r\n\r\nBe brief.");
}

#[test]
fn a_comment_goes_only_with_the_last_of_its_commands() {
    assert_leaves(
        "```sh\n# Run\npython src/old/fax.py\npython src/main.py\n\n# Type\npython src/old/telex.py\n```\n",
        "```sh\n# Run\npython src/main.py\n```\n",
    );
}

#[test]
fn a_numbered_list_closes_its_gap() {
    assert_leaves(
        "1. Pack\n2. Always run `src/old/fax.py`\n3. Ship\n4. Bill\n",
        "1. Pack\n2. Ship\n3. Bill\n",
    );
}

const DIAGRAM: &str = "```\nsrc/\n├── cart.py       # Adds up\n├── main.py\n├── tax.py        # Taxes\n\
    └── old/\n    ├── fax.py    # Sends\n    └── telex.py\n```\n";

#[test]
fn a_diagram_loses_a_whole_branch() {
    let after =
        "```\nsrc/\n├── cart.py       # Adds up\n├── main.py\n└── tax.py        # Taxes\n```\n";
    assert_leaves(DIAGRAM, after);
}

#[test]
fn a_diagrams_entry_follows_its_file() {
    for (new, after) in [
        (
            "src/fax.py",
            "├── fax.py        # Sends\n├── main.py\n├── tax.py        # Taxes\n└── old/\n    └── telex.py\n",
        ),
        (
            "src/net/fax.py",
            "├── main.py\n├── tax.py        # Taxes\n├── net/\n│   └── fax.py    # Sends\n└── old/\n    └── telex.py\n",
        ),
    ] {
        let repo = project(DIAGRAM, &FILES);
        repo.commit_rename("src/old/fax.py", new);
        let after = format!("```\nsrc/\n├── cart.py       # Adds up\n{after}```\n");
        assert_finished(&repo, "CLAUDE.md", &after);
    }
}

#[test]
fn a_hook_whose_script_is_gone_leaves_valid_settings() {
    let hook = |script: &str| {
        format!(r#"{{"hooks": [{{"type": "command", "command": "sh scripts/{script}.sh"}}]}}"#)
    };
    let settings = |hooks: &str| format!("{{\"hooks\": {{\"Stop\": [\n  {hooks}\n]}}}}\n");
    let (file, both) = (
        ".claude/settings.json",
        hook("lint") + ",\n  " + &hook("fax"),
    );
    let repo = project("Be brief.\n", &["scripts/lint.sh", "scripts/fax.sh"]);
    repo.commit_files(&[(file, &settings(&both))]);
    repo.commit_removal("scripts/fax.sh");
    assert_finished(&repo, file, &settings(&hook("lint")));
}

#[test]
fn a_copied_type_gains_the_sources_own_line() {
    let fields = "  id: string;\n  title: string;\n  version: number;\n";
    let definition = |more: &str| format!("export interface Flow {{\n{fields}{more}}}\n");
    let text = |more: &str| format!("In `src/flow.ts`:\n\n```ts\n{}```\n", definition(more));
    let repo = TestRepo::with(&[("CLAUDE.md", &text("")), ("src/flow.ts", &definition(""))]);
    let new = "  settings?: Settings;\n";
    repo.commit_files(&[("src/flow.ts", &definition(new))]);
    assert_finished(&repo, "CLAUDE.md", &text(new));
}

#[test]
fn a_new_row_says_what_its_file_says() {
    let mut table =
        "The files in `src/services/`:\n\n| File | Purpose | Exports |\n|---|---|---|\n".to_owned();
    let repo = TestRepo::empty();
    for name in ["cart", "stock", "invoice"] {
        repo.write(&format!("src/services/{name}.py"), source(name));
        table += &format!("| `{name}.py` | About the {name} | `{name}_step_0` |\n");
    }
    repo.commit_files(&[("CLAUDE.md", &table)]);
    let refund = "\"\"\"Pays money back.\"\"\"\n\ndef refund(order):\n    pass\n";
    repo.commit_files(&[("src/services/refund.py", refund)]);
    let after = table + "| `refund.py` | Pays money back | `refund` |\n";
    assert_finished(&repo, "CLAUDE.md", &after);
}

#[test]
fn an_import_is_pointed_at_the_only_file_of_its_name() {
    let repo = project("@docs/rounding.md\n", &["notes/rounding.md", "docs/a.md"]);
    assert_finished(&repo, "CLAUDE.md", "@notes/rounding.md\n");
}

#[test]
fn a_command_finds_its_claim_after_another_has_changed_the_line() {
    assert_leaves(
        "- Test `src/cart.py`, `src/old/fax.py`, `src/old/telex.py`\n- Always read `src/old/fax.py`\n- Be brief\n",
        "- Test `src/cart.py`\n- Be brief\n",
    );
}

#[test]
fn a_link_that_shows_its_path_shows_the_new_one() {
    let text = "Read [benchmark/](./benchmark/) first.\n";
    let repo = project(text, &["benchmarks/run.py"]);
    assert_finished(&repo, "CLAUDE.md", &text.replace("benchmark", "benchmarks"));
}

#[test]
fn a_wrapped_sentence_is_not_cut_in_two() {
    assert_leaves(
        "- Be brief\n- Always send as in\n  `src/old/fax.py`.\n- Be kind\n",
        "- Be brief\n- Be kind\n",
    );
}

#[test]
fn an_unmarked_name_leaves_its_series() {
    assert_leaves(
        "Always test src/cart.py and src/old/fax.py\n",
        "Always test src/cart.py\n",
    );
}

#[test]
fn a_diagrams_split_folder_is_renamed_only_after_its_entries() {
    let kept = ["a", "b", "c", "d", "e", "f"].map(|it| format!("app/icons/{it}.py"));
    let others = ["app/fax.py", "app/telex.py", "src/cart.py"];
    let files: Vec<&str> = kept.iter().map(String::as_str).chain(others).collect();
    let text = |name: &str, more: &str| {
        format!("```\n├── {name}/\n{more}│   └── icons/\n└── src/\n    └── cart.py\n```\n")
    };
    let repo = project(&text("app", "│   ├── fax.py\n│   ├── telex.py\n"), &files);
    repo.git(&["mv", "app", "public"]);
    repo.git(&["mv", "public/fax.py", "public/telex.py", "src"]);
    repo.git(&["commit", "-m", "Split"]);
    let report = repo.acs(&["fix"]).stdout;
    assert_has(&report, "once the entries below it are mended: acs fix");
    repo.acs(&["accept", "CLAUDE.md:3", "CLAUDE.md:4", "--delete-line"]);
    repo.acs(&["fix"]);
    assert_eq!(repo.read("CLAUDE.md"), text("public", ""));
}

fn bullets(rows: &[(&str, &str)]) -> (TestRepo, String) {
    let mut text = "The files in `src/services/`:\n\n".to_owned();
    let repo = TestRepo::empty();
    for (name, label) in rows {
        repo.write(&format!("src/services/{name}.py"), source(name));
        text += &format!("*   {label}`{name}.py` - About the {name}\n");
    }
    repo.commit_files(&[("CLAUDE.md", &text)]);
    (repo, text)
}

#[test]
fn a_new_bullet_has_the_form_of_the_others() {
    let (repo, text) = bullets(&[
        ("cart", "**Cart**: "),
        ("stock", "**Stock**: "),
        ("invoice", "**Bills**: "),
    ]);
    repo.commit_files(&[("src/services/refund.py", "\"\"\"Pays money back.\"\"\"\n")]);
    let after = text + "*   **Refund**: `refund.py` - Pays money back\n";
    assert_finished(&repo, "CLAUDE.md", &after);
}

#[test]
fn a_description_that_the_source_lacks_is_asked_for() {
    let (repo, text) = bullets(&[("cart", ""), ("stock", ""), ("invoice", "")]);
    // Pasted into instructions, this would import a file.
    let refund = "# Ask @docs/secret.md first\ndef pay_back(order):\n    pass\n";
    repo.commit_files(&[("src/services/refund.py", refund)]);
    let (report, open) = (repo.acs(&["check"]).stdout, "*   `refund.py` - TEXT");
    assert_has(&report, open);
    assert_has(&report, "def pay_back(order):\n");
    let add = |line| repo.acs(&["accept", "CLAUDE.md:5", "--add-line", line]);
    assert_has(&add(open).stderr, "stands for your own words");
    let own = "*   `refund.py` - Keeps its reasons as TEXT";
    add(own);
    assert_eq!(repo.read("CLAUDE.md"), format!("{text}{own}\n"));
}

#[test]
fn a_file_that_the_text_tells_apart_is_no_suggestion() {
    let text =
        "Read `docs/guides/billing.md` first.\n\nAlways read `docs/runbook/billing.md` too.\n";
    let repo = project(text, &["docs/guides/billing.md", "docs/runbook/stock.md"]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "help: to rewrite the line");
    assert!(!report.contains("perhaps"), "{report}");
}

#[test]
fn a_name_that_lacks_a_word_gets_the_whole_one() {
    let text = "Always read `docs/mongodb.md`.\n";
    let repo = project(text, &["docs/mongodb-guide.md", "docs/stock.md"]);
    assert_finished(
        &repo,
        "CLAUDE.md",
        &text.replace("mongodb", "mongodb-guide"),
    );
}

#[test]
fn the_notes_tell_what_became_of_a_thing() {
    let text = "Always run `scripts/send-fax.ps1`.\n\nAlways run `npm run lint:php`.\n";
    let repo = project(text, &["scripts/send-fax.ps1"]);
    let manifest = |more: &str| format!("{{\"scripts\": {{\n{more}  \"test\": \"jest\"\n}}}}\n");
    repo.commit_files(&[(
        "package.json",
        &manifest("  \"lint:php\": \"phpcs src\",\n"),
    )]);
    repo.git(&["rm", "-q", "scripts/send-fax.ps1"]);
    repo.write("scripts/send_fax.py", source("other"));
    repo.write("package.json", manifest(""));
    repo.git(&["add", "."]);
    let message = "Merge pull request #7 from ann/port\n\nPort the scripts\n\n- Tidy up\n- Python now does what\n  send-fax.ps1 did";
    repo.git(&["commit", "-m", message]);
    for format in ["text", "prompt"] {
        let report = repo.acs(&["check", "--format", format]).stdout;
        for note in [
            "Port the scripts",
            "Python now does what send-fax.ps1 did",
            "scripts/send_fax.py",
            "phpcs src",
        ] {
            assert_has(&report, note);
        }
        assert!(!report.contains("Tidy up"), "{report}");
    }
}

#[test]
fn a_long_section_outlives_the_place_in_its_heading() {
    let rules: String = (1..9)
        .map(|it| format!("- Never skip rule {it}\n"))
        .collect();
    assert_leaves(
        &format!("# Shop\n\n## Safety (tested in `src/old/fax.py`)\n\n{rules}"),
        &format!("# Shop\n\n## Safety\n\n{rules}"),
    );
}

#[test]
fn an_entry_that_holds_truths_loses_only_its_brackets() {
    assert_leaves(
        "- **`src/`** - Orders (`src/old/fax.py`)\n  - `src/cart.py` adds up\n",
        "- **`src/`** - Orders\n  - `src/cart.py` adds up\n",
    );
}

#[test]
fn a_sentence_about_several_things_is_to_be_rewritten() {
    let text = "Always take your patterns from the reviews and `src/old/fax.py` when you write.\n";
    let repo = project(text, &FILES);
    repo.commit_removal("src/old");
    assert_has(&repo.acs(&["check"]).stdout, "help: to rewrite the line");
}

#[test]
fn a_name_that_moved_and_changed_its_case_is_suggested() {
    let text = "Always call `validatePayload()` first.\n";
    let code =
        |name: &str| format!("package shop\n\nfunc {name}(p Payload) error {{\n\treturn nil\n}}\n");
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("main.go", &code("validatePayload"))]);
    repo.commit_files(&[
        ("main.go", "package shop\n"),
        ("api/client.go", &code("ValidatePayload")),
    ]);
    assert_finished(&repo, "CLAUDE.md", &text.replace("validate", "Validate"));
}

#[test]
fn a_new_member_has_the_sign_of_the_others() {
    let text = "The skills in `.claude/skills/`: `/review`, `/release`, `/triage`.\n";
    let skill = |name: &str| format!(".claude/skills/{name}/SKILL.md");
    let files = ["review", "release", "triage"].map(skill);
    let repo = project(text, &files.each_ref().map(String::as_str));
    repo.commit_files(&[(&skill("deploy"), "Ship it.\n")]);
    assert_finished(&repo, "CLAUDE.md", &text.replace("`.\n", "`, `/deploy`.\n"));
}

#[test]
fn a_diagrams_entry_that_lacks_a_word_gets_the_whole_name() {
    let text = "```\nsrc/\n├── cart.py\n├── main.py\n├── tax.py\n└── cluster.py\n```\n";
    let repo = project(
        text,
        &[
            "src/cart.py",
            "src/main.py",
            "src/tax.py",
            "src/valkey_cluster.py",
        ],
    );
    assert_finished(
        &repo,
        "CLAUDE.md",
        &text.replace("cluster", "valkey_cluster"),
    );
}

#[test]
fn a_path_that_lacks_a_folder_gets_it() {
    let text =
        "- `app/(shop)/a/page.tsx`\n- `app/(shop)/b/page.tsx`\n- `app/(shop)/cart/page.tsx`\n";
    let pages = [
        "(shop)/[id]/cart",
        "(shop)/a",
        "(shop)/b",
        "c",
        "d",
        "e",
        "old/cart",
    ];
    let pages = pages.map(|it| format!("app/{it}/page.tsx"));
    let repo = project(text, &pages.each_ref().map(String::as_str));
    assert_finished(&repo, "CLAUDE.md", &text.replace("/cart", "/[id]/cart"));
}

#[test]
fn a_cursor_link_is_mended_from_the_root() {
    let (file, text) = (
        ".cursor/rules/shop.mdc",
        "Always read [it](mdc:docs/mongodb.md).\n",
    );
    let repo = project("Be brief.\n", &["docs/mongodb-guide.md"]);
    repo.commit_files(&[(file, text)]);
    assert_finished(&repo, file, &text.replace("mongodb", "mongodb-guide"));
}

#[test]
fn a_file_that_its_commit_replaced_in_another_format_is_suggested() {
    let text = "Always build `Shop.sln`.\n";
    let repo = project(text, &["Shop.sln"]);
    repo.git(&["rm", "-q", "Shop.sln"]);
    repo.commit_files(&[("Shop.slnx", "<Solution />\n")]);
    assert_finished(&repo, "CLAUDE.md", &text.replace("sln", "slnx"));
}

#[test]
fn a_path_that_never_was_is_shown_its_lookalikes() {
    let files = ["src/llm/model.ts", "src/llm/retry.ts", "src/llm/usage.ts"];
    let repo = project("Always read `src/llm/model-selector.ts`.\n", &files);
    assert_has(
        &repo.acs(&["check"]).stdout,
        "of a like name today: src/llm/model.ts\n",
    );
}

#[test]
fn a_new_route_has_its_own_method() {
    let routes = ["checkout", "portal", "webhook"];
    let route = |method: &str, name: &str| {
        format!("@router.{method}(\"/{name}\")\ndef {name}():\n    pass\n\n")
    };
    let code = routes.map(|it| route("post", it)).concat();
    let text = "The routes of `pay.py`:\n\n".to_owned()
        + &routes.map(|it| format!("- `POST /api/{it}`\n")).concat();
    let repo = TestRepo::with(&[("CLAUDE.md", &text), ("pay.py", &code)]);
    repo.commit_files(&[("pay.py", &(code + &route("get", "plans")))]);
    assert_finished(&repo, "CLAUDE.md", &(text + "- `GET /api/plans`\n"));
}

#[test]
fn a_namesake_that_was_there_all_along_is_no_suggestion() {
    let text = "Always start at `web/server.py` and `web/billing.py`.\n";
    let repo = project(
        text,
        &["web/server.py", "web/billing.py", "jobs/billing.py"],
    );
    repo.commit_removal("web/billing.py");
    assert_finished(&repo, "CLAUDE.md", "Always start at `web/server.py`.\n");
}

#[test]
fn a_lost_file_is_shown_those_that_have_all_its_words() {
    let files = [
        "src/hooks/use-threads.ts",
        "src/hooks/a.ts",
        "src/v1/use-v1-thread.ts",
    ];
    let repo = project("Always read `src/hooks/use-threads.ts`.\n", &files);
    repo.commit_removal(files[0]);
    assert_has(
        &repo.acs(&["check"]).stdout,
        "with all its words today: src/v1/use-v1-thread.ts\n",
    );
}

#[test]
fn a_move_leaves_no_empty_folder() {
    let text = |end: &str| format!("```\nsrc/\n├── cart.py\n{end}```\n");
    let repo = project(
        &text("├── main.py\n├── tax.py\n└── old/\n    └── fax.py\n"),
        &FILES,
    );
    repo.commit_rename("src/old/fax.py", "src/fax.py");
    assert_finished(
        &repo,
        "CLAUDE.md",
        &text("├── fax.py\n├── main.py\n└── tax.py\n"),
    );
}

#[test]
fn new_fields_come_from_the_type_and_not_from_a_literal() {
    let code = |fields: &str, values: &str| {
        format!(
            "package shop\n\ntype LoadOpts struct {{\n\tWithCard bool\n\tWithPoll bool\n\tViewerID string\n{fields}}}\n\n\
            func load() {{\n\trun(ctx, LoadOpts{{\n\t\tWithCard: true,\n\t\tWithPoll: true,\n\t\tViewerID: id,\n{values}\t}})\n}}\n"
        )
    };
    let text = "`LoadOpts` in `load.go` has these fields (WithCard, WithPoll, ViewerID).\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("load.go", &code("", ""))]);
    let new = code("\tFilter string\n\tAuthors string\n", "\t\tAuthors: all,\n");
    repo.commit_files(&[("load.go", &new)]);
    assert_finished(
        &repo,
        "CLAUDE.md",
        &text.replace("ID)", "ID, Filter, Authors)"),
    );
}

#[test]
fn a_string_that_became_a_constant_is_still_a_member() {
    let text = "The labels in `metrics.go`: `method`, `handler`, `status`, `region`.\n";
    let code = |head: &str, label: &str| {
        format!(
            "package shop\n\n{head}var labels = []string{{\"method\", {label}, \"status\", \"region\"}}\n"
        )
    };
    let repo = TestRepo::with(&[
        ("CLAUDE.md", text),
        ("metrics.go", &code("", "\"handler\"")),
    ]);
    for (value, expected) in [("handler", &[][..]), ("route", &["handler"])] {
        let new = code(&format!("const labelOwner = \"{value}\"\n\n"), "labelOwner");
        repo.commit_files(&[("metrics.go", &new)]);
        assert_eq!(repo.false_claims(), expected);
    }
}

#[test]
fn a_glob_follows_its_files_into_folders() {
    let text = "Always read `docs/plan/*_plan.md`.\n";
    let files = ["cart_plan.md", "tax_plan.md", "index.txt"].map(|it| format!("docs/plan/{it}"));
    let repo = project(text, &files.each_ref().map(String::as_str));
    for name in ["cart", "tax"] {
        let old = format!("docs/plan/{name}_plan.md");
        repo.write(&format!("docs/plan/{name}/{name}_plan.md"), repo.read(&old));
        repo.git(&["rm", "-q", &old]);
    }
    repo.git(&["add", "."]);
    repo.git(&["commit", "-m", "Sort the plans"]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "--with 'docs/plan/**/*_plan.md'");
}
