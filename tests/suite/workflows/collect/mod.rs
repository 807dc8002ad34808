//! `acs collect` and `/acs collect`.

mod app;
mod commands;
mod external;
mod filing;
mod frameworks;
mod local;
mod noise;
mod quotes;
mod ranking;
mod relevance;
mod updates;

use serde_json::Value;

use crate::support::repo::{Run, TestRepo};

const TASK: &str = "Retry failed invoice mails with backoff";
const SAVED: &str = "docs/context/retry-failed-invoice-mails-with-backoff.md";

const SHOP: &[(&str, &str)] = &[
    (
        "package.json",
        r#"{"name": "shop", "scripts": {"test": "vitest run"},
            "dependencies": {"postbox": "^2.0.0", "ledgerly": "^1.0.0", "left-over": "1.0.0"},
            "devDependencies": {"vitest": "^3.0.0"}}"#,
    ),
    (
        "package-lock.json",
        "{\"packages\": {\n\"node_modules/postbox\": {\n\"version\": \"2.4.1\"\n}}}\n",
    ),
    (".gitignore", "node_modules\n"),
    (
        "src/mail/invoiceMailer.ts",
        "import { createCourier } from 'postbox';\n\n\
         export async function sendInvoiceMail(invoice: string) {\n  \
           // A failed mail gets no retry yet.\n  \
           return createCourier().send(invoice);\n}\n",
    ),
    (
        "src/mail/invoiceMailer.test.ts",
        "import { expect, it, vi } from 'vitest';\n\nvi.mock('postbox');\n\n\
         it('sends an invoice', () => {\n  expect(1).toBe(1);\n});\n",
    ),
    (
        "src/cart/coupon.ts",
        "import { round } from 'ledgerly';\n\nexport function applyCoupon(total: number) {\n  return round(total);\n}\n",
    ),
    ("src/cart/basket.ts", "export class Basket {}\n"),
    (
        "docs/mail.md",
        "# Mail\n\n## Delivery\n\nA failed invoice mail must be retried three times, with backoff.\n\n\
         ## Layout\n\nThe logo sits in the top left corner.\n",
    ),
    (
        "docs/coupons.md",
        "# Coupons\n\nA coupon expires after thirty days.\n",
    ),
    (
        "CLAUDE.md",
        "# Shop\n\n## Code style\n\n- Never use floating point for money.\n",
    ),
];

fn shop(more: &[(&str, &str)]) -> TestRepo {
    TestRepo::with(&[SHOP, more].concat())
}

/// An offline run that must succeed.
fn collect(repo: &TestRepo, args: &[&str]) -> Run {
    let run = repo.acs(&[&["collect", "--offline"], args].concat());
    assert_eq!(run.code, 0, "{run:#?}");
    run
}

fn found(repo: &TestRepo, args: &[&str]) -> Value {
    collect(repo, &[&["--dry-run", "--format", "json"], args].concat()).json()
}

fn document(repo: &TestRepo, args: &[&str]) -> String {
    found(repo, args)["document"].as_str().unwrap().to_owned()
}

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[field].as_str().unwrap()).collect()
}

/// What stands under a second-level heading.
fn section<'a>(document: &'a str, title: &str) -> &'a str {
    let (_, rest) = document.split_once(&format!("## {title}\n")).expect(title);
    rest.split("\n## ")
        .next()
        .unwrap()
        .split("\n---")
        .next()
        .unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} in:\n{text}");
    }
}
