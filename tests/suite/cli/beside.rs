//! What a report says of the text beside a finding, and how one step mends that too.

use crate::support::repo::TestRepo;
use crate::support::shop::assert_has;

fn changed(before: &[(&str, &str)], after: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::with(before);
    repo.commit_files(after);
    repo
}

fn first_help(report: &str) -> &str {
    report
        .lines()
        .find(|it| it.contains("= help: "))
        .expect(report)
}

#[test]
fn names_of_the_section_that_no_source_has_are_listed_and_go_in_the_same_step() {
    let text = "# Shop\n\n## Mail\n\n- `send_order()` sends\n- `send_fax()` faxes\n- `send_bill()` bills\n\n\
        ## Tax\n\n`add_toll()` follows `send_fax()`.\n";
    let repo = changed(
        &[
            ("CLAUDE.md", text),
            (
                "src/mail.py",
                "def send_order():\n    pass\ndef send_bill():\n    pass\n",
            ),
        ],
        &[("src/mail.py", "def send_bill():\n    pass\n")],
    );
    for format in ["text", "prompt"] {
        let report = repo.acs(&["check", "--format", format]).stdout;
        assert_has(&report, "send_fax, on line 6 (also 11)");
        assert!(
            !report.contains("send_bill, on") && !report.contains("add_toll"),
            "{report}"
        );
    }
    repo.acs(&[
        "accept",
        "CLAUDE.md:5",
        "--delete-line",
        "--also-delete",
        "send_fax",
        "--also-delete",
        "## Tax",
    ]);
    assert_eq!(
        repo.read("CLAUDE.md"),
        "# Shop\n\n## Mail\n\n- `send_bill()` bills\n"
    );
}

#[test]
fn a_copied_body_is_compared_with_todays_fields() {
    let class = "class OrderData(Model):\n    order_id: str\n    buyer_name: str\n";
    let text = format!(
        "# Shop\n\n## Models\n\nOne model travels.\n\n### OrderData\n\n```python\n{class}```\n\n## Tax\n\nNone.\n"
    );
    let new = "class OrderSource(Model):\n    order_id: str\n    buyer_name: str\n";
    let repo = changed(
        &[("CLAUDE.md", &text), ("src/models.py", class)],
        &[("src/models.py", new)],
    );
    repo.commit_files(&[("src/models.py", &new.replace("buyer_name", "origin"))]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "origin: str");
    assert_has(&report, "today's definition lacks: buyer_name");
    assert_has(&report, "5: One model travels.");
    assert_has(&report, "--delete-section");
    repo.acs(&[
        "accept",
        "CLAUDE.md:7",
        "--delete-section",
        "--also-delete",
        "## Models",
    ]);
    assert_eq!(repo.read("CLAUDE.md"), "# Shop\n\n## Tax\n\nNone.\n");
}

const STATES: &str =
    "export type OrderState =\n  | 'drafted'\n  | 'placed'\n  | 'shipped'\n  | 'returned'\n";

fn with_new_state(text: &str) -> TestRepo {
    let new = STATES.replace("  | 'shipped'", "  | 'packed'\n  | 'shipped'");
    let new = format!("// packed - It is in its box\n{new}");
    changed(
        &[("CLAUDE.md", text), ("src/state.ts", STATES)],
        &[("src/state.ts", &new)],
    )
}

#[test]
fn a_new_member_goes_where_the_source_has_it() {
    let text = "`OrderState` in `src/state.ts` goes through these four steps:\n\n- `drafted`: In the cart\n\
        - `placed`: Paid for\n- `shipped`: On its way\n- `returned`: Back again\n";
    let (repo, line) = (with_new_state(text), "- `packed`: It is in its box");
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, line);
    assert_has(&report, "--also 'four steps' 'five steps'");
    repo.acs(&["accept", "CLAUDE.md:6", "--add-line", line]);
    assert_has(
        &repo.read("CLAUDE.md"),
        &format!("Paid for\n{line}\n- `shipped`"),
    );
}

#[test]
fn a_record_of_a_stage_is_offered_its_dismissal_first() {
    let list = "`OrderState` in `src/state.ts` (`drafted`, `placed`, `shipped`, `returned`).\n";
    let record = with_new_state(&format!("- **Stage 4b.** The schema is bumped 5→6. {list}"));
    assert_has(
        first_help(&record.acs(&["check"]).stdout),
        "as history: acs ignore",
    );
    let pipeline = with_new_state(&format!("- **Stage 4b.** It reads {list}"));
    assert_has(first_help(&pipeline.acs(&["check"]).stdout), "acs accept");
}

#[test]
fn a_list_of_what_a_folder_uses_is_not_given_all_that_there_is() {
    let text =
        "# Store\n\n## Dependencies\n\n- `src/core/cart`, `src/core/bill`, `src/core/stock`\n";
    let code = "export const size = 1\n";
    let repo = changed(
        &[
            ("src/store/CLAUDE.md", text),
            ("src/core/cart/index.ts", code),
            ("src/core/bill/index.ts", code),
            ("src/core/stock/index.ts", code),
        ],
        &[
            ("src/core/tax/index.ts", code),
            ("src/core/chart/index.ts", code),
            ("src/store/db.ts", "import { size } from '../core/tax'\n"),
        ],
    );
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "these are named in src/store/: tax\n");
    assert_has(first_help(&report), "--line TEXT");
}

#[test]
fn a_route_is_not_kept_by_a_folder_of_its_name() {
    let text = "# Shop\n\n- `send_order()` serves `/api/orders` and `/api/images`\n";
    let rest = "@app.get(\"/api/orders\")\ndef load(path):\n    \"\"\"The path of all images\"\"\"\n    return root / \"images\"\n";
    let old = format!("def send_order():\n    pass\n{rest}");
    let repo = changed(
        &[("CLAUDE.md", text), ("src/web.py", &old)],
        &[("src/web.py", rest)],
    );
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "not in the source either: /api/images, on line 3");
}
