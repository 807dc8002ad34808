//! The pages in a real browser. `ACS_TEST_SCREENSHOTS` names a folder to save pictures in.

use super::dashboard::{MARKUP_NAME, estate, failed_job, shop};
use super::reporting::let_days_pass;
use super::setup::Unregistered;
use super::visitor::{ADMIN_TOKEN, scene};
use crate::support::chromium::Chromium;
use crate::support::driver::{Backend, check_on, wait_for};
use crate::support::github::{Change, Fault, Write};

#[test]
#[ignore = "needs chromedriver"]
fn a_newcomer_registers_the_app_and_gets_a_check_run() {
    let (setup, browser) = (Unregistered::start(), Chromium::start());
    browser.open(&format!("{}/setup?token={}", setup.url, setup.token));
    browser.click("Change the address");
    browser.fill("public_url", "https://acs.example.com");
    browser.fill("organization", "acme");
    browser.look("setup-form");
    browser.click("Continue");
    browser.wait_for("https://acs.example.com/webhook");
    browser.look("setup-review");
    browser.click("Create the App on GitHub");
    browser.wait_for("The App is registered");
    browser.look("setup-done");
    browser.click("Install the App");
    browser.wait_for("/apps/agent-context-sync/installations/new");

    setup.wait_until_serving();
    let repo = setup
        .github
        .repo("acme/shop", &[("README.md", "A shop.\n")]);
    let commit = repo.push("main", &[("AGENTS.md", "Start with `README.md`.\n")]);
    setup.github.expect(&[Write::CheckRun]);
    assert_eq!(setup.github.deliver_pending(), [202]);
    wait_for("a check run", || {
        repo.check_runs(&commit)
            .iter()
            .any(|run| run["conclusion"] == "success")
    });
}

/// Wide, and on a phone.
fn inspect(browser: &Chromium, name: &str) {
    for (width, colours, suffix) in [(390, "light", "-phone"), (1200, "light", "")] {
        browser.emulate(width, colours);
        browser.look(&format!("{name}{suffix}"));
        assert_eq!(browser.out_of_reach(), [""; 0], "{name} at {width} px");
    }
}

#[test]
#[ignore = "needs chromedriver"]
fn an_operator_reads_and_retries_with_the_keyboard_on_any_screen() {
    let mut scene = scene(Backend::Sqlite, &[("ACS_JOB_ATTEMPTS", "1")]);
    let worst = estate(&mut scene, Write::ANY);
    let billing = scene.github.find("acme/billing");
    let_days_pass(&scene, &[&worst, &billing], 9);
    billing.merge(1);
    let long = "docs/billing_rules_for_orders_that_were_paid_in_a_foreign_currency_and_refunded.md";
    let guide = format!("Refunds are described in `{long}`.\n");
    // The tracking issue lists this folder, so the failing push must add nothing to it.
    let notes = ("notes.txt", "some\n");
    worst.push("main", &[("CLAUDE.md", &guide), (long, "Refunds\n"), notes]);
    worst.push_changes("main", &[Change::Remove(long)]);
    scene.sweep(Write::ANY);
    (scene.github).fail("GET", "/acme/unread.git/info/refs", Fault::Before(500));
    shop(&scene, "acme/unread").set_installed(true);
    scene.settle_despite_failures(&[]);
    let commit = failed_job(&mut scene, &worst);
    // Or the server would mend it while the pages are read.
    scene
        .server
        .execute("UPDATE acs_jobs SET again_at = again_at + 1800");

    let browser = Chromium::start();
    browser.open(scene.server.url());
    browser.fill("token", "wrong");
    browser.press("Sign in");
    browser.wait_for("That is not a token of this server");
    inspect(&browser, "sign-in");
    browser.fill("token", ADMIN_TOKEN);
    browser.press("Sign in");
    browser.wait_for("acme/billing");
    inspect(&browser, "repositories");

    browser.fill("q", "web");
    browser.press("Filter");
    wait_for("the filtered list", || {
        browser.evaluate("document.querySelectorAll('tbody tr').length") == 1
    });
    browser.press("acme/web");
    browser.wait_for(MARKUP_NAME);
    assert_eq!(browser.evaluate("document.images.length"), 0);
    let line = browser.evaluate("document.querySelector('.steps').getBoundingClientRect().height");
    assert!(line.as_f64() > Some(50.0));
    browser.press("The same as a table");
    inspect(&browser, "repository");
    browser.emulate(1200, "dark");
    browser.look("repository-dark");

    browser.press("Trend");
    browser.wait_for("9 days");
    inspect(&browser, "trend");
    browser.press("Queue");
    browser.wait_for("Injected fault");
    inspect(&browser, "queue");

    browser.open(&format!("{}/repositories/{}", scene.server.url(), worst.id));
    browser.emulate(390, "light");
    scene.github.expect(&[Write::CheckRun]);
    browser.press("Retry");
    browser.wait_for("The retry succeeded");
    inspect(&browser, "job");
    assert_eq!(check_on(&worst, &commit)["conclusion"], "neutral");

    browser.open(&format!("{}/repositories/abc", scene.server.url()));
    inspect(&browser, "not-found");
    browser.press("Repositories");
    browser.wait_for("acme/unread");
    browser.press("acme/unread");
    browser.wait_for("Not read: ");
    inspect(&browser, "not-read");
    browser.press("Sign out");
    browser.wait_for("Admin token");
}

#[test]
#[ignore = "needs chromedriver"]
fn an_owner_sees_who_refused_a_shared_section_on_any_screen() {
    let mut scene = scene(Backend::Sqlite, &[]);
    let log = "- id: report-secrets\n  file: AGENTS.md\n  anchor: '## Security'\n  version: 1.0.0\n  text: Report leaks.\n";
    let settings = "workflows: [patch]\npatch:\n  deltas: deltas.yml\n";
    let files = [(".github/acs.yml", settings), ("deltas.yml", log)];
    scene.github.repo("acme/.github", &files);
    let [refuses, _] =
        ["acme/billing", "acme/web"].map(|name| scene.github.repo(name, &[("AGENTS.md", "# A\n")]));
    scene.sweep(Write::ANY);
    refuses.close(1);
    scene.settle(Write::ANY);
    scene.sweep(&[]);

    let browser = Chromium::start();
    browser.open(scene.server.url());
    browser.fill("token", ADMIN_TOKEN);
    browser.press("Sign in");
    browser.wait_for("acme/billing");
    browser.press("Sections");
    browser.wait_for("/acs patch approve report-secrets");
    inspect(&browser, "sections");
}
