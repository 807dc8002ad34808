//! A list, a synopsis or a demand that the page has outgrown, whatever form each side gives it.

use super::*;

#[test]
fn a_gap_is_listed_until_it_is_filled_or_the_page_goes_back() {
    let variables = "<pre>BOX_PORT=1 # Port\nBOX_HOME=a # Home\nBOX_LOG=1 # Log@</pre>";
    let table = "| Name |\n|---|\n| `BOX_PORT` |\n| `BOX_HOME` |\n| `BOX_LOG` |\n@";
    let commands = "<pre>box read 1 --raw\nbox list\nbox drop 1\nbox pin 1@</pre>";
    let read = "`--json` for `read`, and this";
    // `@` is where the page grows, and where the guide has to.
    for (page, news, guide, filling, line, reason) in [
        (
            variables,
            "\nBOX_SYNC=1 # Sync",
            table,
            "| `BOX_SYNC` |\n",
            5,
            "has `BOX_SYNC`",
        ),
        (
            variables,
            "</pre><p>Set BOX_SYNC too.</p><pre>",
            table,
            "| `BOX_SYNC` |\n",
            5,
            "has `BOX_SYNC`",
        ),
        (
            "<pre>core/\nmail/\nchat/@</pre>",
            "\nsms/",
            "```\n├── core/\n├── mail/\n├── chat/\n@```\n",
            "└── sms/\n",
            4,
            "has `sms/`",
        ),
        (
            commands,
            "\nbox read 1 --json",
            "```\nbox read <id> [--raw]@\nbox list [--json]\n```\n",
            " [--json]",
            2,
            read,
        ),
        (
            commands,
            "\nbox read 1 --json",
            "## `read <id>`\n\n- `--raw` as it is\n@",
            "- `--json` as data\n",
            3,
            read,
        ),
        (
            commands,
            "\nbox read 1 --json",
            "- `box read --raw`\n- `box read --all`\n@- `box list --json`\n",
            "- `box read --json`\n",
            2,
            read,
        ),
        (
            commands,
            "\nbox doctor",
            "Reserved: `read`, `list`, `drop`, `pin`@.\n",
            ", `doctor`",
            1,
            "`box doctor`",
        ),
        (
            "<p>Pass --format html|text|md@ to it.</p>",
            "|raw",
            "Output: `html`, `text`, `md`@.\n\nInput: `text`, `md`, `pdf`.\n",
            ", `raw`",
            1,
            "added `raw`",
        ),
        (
            "<p>The fallback tries Chrome@ next.</p>",
            "/Firefox",
            "Login tries the desktop app, then the Chrome@ fallback.\n",
            " or Firefox",
            1,
            "added `Firefox`",
        ),
    ] {
        let pinned = Pinned::seen(&page.replace('@', ""), &guide.replace('@', ""));
        pinned.site.page("/manifest", &page.replace('@', news));
        assert_eq!(listed_with(&pinned.check(&[]), reason), [line], "{guide}");
        pinned.repo.write(GUIDE, guide.replace('@', filling));
        let due = pinned.say(&["due", "--format", "json"]).json();
        assert!(
            listed_with(&due["sources"][0], reason).is_empty(),
            "{guide}"
        );
        pinned.repo.write(GUIDE, guide.replace('@', ""));
        pinned.site.page("/manifest", &page.replace('@', ""));
        assert!(
            listed_with(&pinned.check(&[]), reason).is_empty(),
            "{guide}"
        );
    }
}

#[test]
fn a_new_sentence_lists_the_line_that_demands_otherwise() {
    for (news, guide, reason) in [
        (
            "It runs on Node.js 24.",
            "- Node.js 20+\n- Node.js is free\n",
            "`Node.js 24`, and this line `Node.js 20`",
        ),
        (
            "A folder (no body required).",
            "- A `--body` is required.\n- No body is needed.\n",
            "\"body\" is not needed",
        ),
        (
            "Starting requires sudo.",
            "- No sudo needed.\n- Stopping needs sudo.\n",
            "\"sudo\" is needed",
        ),
    ] {
        let pinned = Pinned::seen("<p>Text</p>", guide);
        pinned
            .site
            .page("/manifest", &format!("<p>Text</p><p>{news}</p>"));
        assert_eq!(listed_with(&pinned.check(&[]), reason), [1], "{news}");
    }
}
