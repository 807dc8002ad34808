//! The setup page over HTTP, with the test in the browser's place.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use reqwest::blocking::{Client, Response};
use scraper::{Html, Selector};
use serde_json::json;

use crate::support::driver::{Backend, Server, wait_for};
use crate::support::github::{APP_ID, Fault, GitHub, WEBHOOK_SECRET};

/// A server with no credentials, and what its printed link holds.
pub struct Unregistered {
    pub server: Server,
    pub github: GitHub,
    pub url: String,
    pub token: String,
}

/// A client that shows redirects instead of following them.
pub fn client() -> Client {
    let builder = Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .timeout(None);
    builder
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap()
}

/// An attribute of the first element that matches.
pub fn attribute(page: &str, selector: &str, name: &str) -> String {
    let (page, parsed) = (
        Html::parse_document(page),
        Selector::parse(selector).unwrap(),
    );
    let element = page.select(&parsed).next().expect(selector);
    element.attr(name).expect(name).to_owned()
}

impl Unregistered {
    pub fn start() -> Self {
        Self::with(&[])
    }

    fn with(variables: &[(&str, &str)]) -> Self {
        let github = GitHub::start();
        let mut server = Server::new(&github, Backend::Sqlite);
        server.set(&[
            ("ACS_APP_ID", ""),
            ("ACS_PRIVATE_KEY", ""),
            ("ACS_WEBHOOK_SECRET", ""),
        ]);
        server.set(variables);
        server.spawn();
        wait_for("the setup link", || {
            server.assert_running();
            server.log().contains("/setup?token=") && server.log().ends_with('\n')
        });
        let log = server.log();
        let link = log
            .split_whitespace()
            .find_map(|word| word.split_once("/setup?token="));
        let (url, token) = link
            .map(|(url, token)| (url.to_owned(), token.to_owned()))
            .unwrap();
        Self {
            server,
            github,
            url,
            token,
        }
    }

    fn get(&self, path: &str) -> Response {
        client().get(format!("{}{path}", self.url)).send().unwrap()
    }

    fn submit(&self, fields: &[(&str, &str)]) -> Response {
        let form = [&[("token", self.token.as_str())], fields].concat();
        client()
            .post(format!("{}/setup", self.url))
            .form(&form)
            .send()
            .unwrap()
    }

    /// Fills in the form and confirms on GitHub. Returns the path that GitHub sends the browser back to.
    fn register(&self, fields: &[(&str, &str)]) -> String {
        let review = self.submit(fields).text().unwrap();
        let manifest = attribute(&review, "input[name=manifest]", "value");
        let confirm = client().post(attribute(&review, "form", "action"));
        let answer = confirm.form(&[("manifest", manifest)]).send().unwrap();
        let location = answer.headers()["location"].to_str().unwrap();
        location.strip_prefix(&self.url).unwrap().to_owned()
    }

    pub fn wait_until_serving(&self) {
        wait_for("the server to be ready", || {
            let answer = client().get(format!("{}/readyz", self.url)).send();
            answer.is_ok_and(|answer| answer.status() == 200)
        });
        self.github.set_hook(&format!("{}/webhook", self.url));
    }
}

const ADDRESS: (&str, &str) = ("public_url", "https://acs.example.com/");

#[test]
fn registers_saves_serves_and_closes() {
    let mut setup = Unregistered::start();
    let back = setup.register(&[ADDRESS, ("organization", "acme"), ("name", "acme <sync>")]);
    let registration = setup.github.registration();
    assert_eq!(
        registration["path"],
        "/organizations/acme/settings/apps/new"
    );
    let manifest = &registration["manifest"];
    assert_eq!(
        manifest["hook_attributes"]["url"],
        "https://acs.example.com/webhook"
    );
    assert_eq!(
        (&manifest["name"], &manifest["public"]),
        (&json!("acme <sync>"), &json!(false))
    );
    let file: serde_json::Value =
        serde_saphyr::from_str(include_str!("../../../../app-manifest.yml")).unwrap();
    for field in ["default_permissions", "default_events"] {
        assert_eq!(manifest[field], file[field]);
    }

    let done = setup.get(&back).text().unwrap();
    let install = format!(
        "{}/apps/agent-context-sync/installations/new",
        setup.github.url()
    );
    assert_eq!(attribute(&done, "a.primary", "href"), install);
    assert!(done.contains(&format!("ACS_APP_ID={APP_ID}")));
    let saved = setup.server.data_dir().join("credentials.json");
    assert_eq!(
        fs::metadata(saved).unwrap().permissions().mode() & 0o777,
        0o600
    );

    setup.wait_until_serving();
    assert_eq!(
        setup.github.deliver(&setup.github.event("ping", json!({}))),
        202
    );
    assert_eq!(
        setup.get(&format!("/setup?token={}", setup.token)).status(),
        404
    );
    assert_eq!(setup.submit(&[ADDRESS]).status(), 404);
    assert_eq!(setup.get(&back).status(), 404);

    setup.server.kill();
    setup.server.start();
    let log = setup.server.log();
    assert_eq!(
        log.matches("/setup?token=").count(),
        1,
        "the second start needs no setup"
    );
    for text in [&done, &log] {
        assert!(!text.contains("PRIVATE KEY") && !text.contains(WEBHOOK_SECRET));
    }
}

#[test]
fn a_personal_account_can_own_a_public_app() {
    let setup = Unregistered::start();
    setup.register(&[
        ("public_url", "https://example.com/acs/webhook"),
        ("public", "on"),
    ]);
    let registration = setup.github.registration();
    assert_eq!(registration["path"], "/settings/apps/new");
    assert_eq!(registration["manifest"]["public"], true);
    assert_eq!(
        registration["manifest"]["hook_attributes"]["url"],
        "https://example.com/acs/webhook"
    );
}

/// Only pages are rendered here; the server sends nothing before the callback.
#[test]
fn the_form_leads_to_the_configured_github_and_refuses_an_address_it_cannot_reach() {
    for (api, site) in [
        ("https://git.example.com/api/v3", "https://git.example.com"),
        (
            "https://api.tenant.example.com",
            "https://tenant.example.com",
        ),
    ] {
        let setup = Unregistered::with(&[("ACS_GITHUB_API_URL", api)]);
        let target = attribute(&setup.submit(&[ADDRESS]).text().unwrap(), "form", "action");
        assert!(
            target.starts_with(&format!("{site}/settings/apps/new?state=")),
            "{target}"
        );
        assert!(!target.contains(&setup.token));
        let refusal = setup.submit(&[("public_url", "http://localhost:3000")]);
        assert!(refusal.text().unwrap().contains("cannot deliver webhooks"));
    }
}

#[test]
fn a_link_opened_at_the_public_address_asks_nothing() {
    let setup = Unregistered::with(&[("ACS_GITHUB_API_URL", "https://git.example.com/api/v3")]);
    let link = || client().get(format!("{}/setup?token={}", setup.url, setup.token));
    let local = link().send().unwrap().text().unwrap();
    assert_eq!(attribute(&local, "form", "action"), "/setup");
    let proxied = link()
        .header("host", "acs.example.com")
        .header("x-forwarded-proto", "https");
    let page = proxied.send().unwrap().text().unwrap();
    let manifest: serde_json::Value = attribute(&page, "input[name=manifest]", "value")
        .parse()
        .unwrap();
    assert_eq!(
        [
            &manifest["hook_attributes"]["url"],
            &manifest["redirect_url"]
        ],
        [
            "https://acs.example.com/webhook",
            "https://acs.example.com/setup/callback"
        ]
    );
}

#[test]
fn nothing_opens_without_the_link() {
    let mut setup = Unregistered::start();
    let back = setup.register(&[ADDRESS]);
    let code_alone = back.split("&state=").next().unwrap();
    for path in [
        "/setup",
        "/setup?token=",
        "/setup?token=guess",
        code_alone,
        &format!("{back}0"),
    ] {
        assert_eq!(setup.get(path).status(), 403, "{path}");
    }
    let statuses =
        ["/", "/metrics", "/readyz", "/healthz"].map(|path| setup.get(path).status().as_u16());
    assert_eq!(statuses, [503, 503, 503, 200]);
    assert_eq!(setup.get("/readyz").text().unwrap(), "no App is set up\n");
    setup.token = "guess".to_owned();
    assert_eq!(setup.submit(&[ADDRESS]).status(), 403);
    assert_eq!(setup.github.count("POST", "/conversions"), 0);
}

#[test]
fn a_mistake_in_the_form_is_named_and_the_answers_are_kept() {
    let setup = Unregistered::start();
    let long = "n".repeat(35);
    for (fields, cause) in [
        (
            [("public_url", "acs.example.com"), ("name", "kept")],
            "must look like https://",
        ),
        ([ADDRESS, ("organization", "acme/shop")], "login"),
        ([ADDRESS, ("name", &long)], "at most 34"),
    ] {
        let answer = setup.submit(&fields);
        assert_eq!(answer.status(), 400);
        let page = answer.text().unwrap();
        assert!(page.contains(cause), "{cause}");
        let (name, value) = fields[1];
        assert_eq!(
            attribute(&page, &format!("input[name={name}]"), "value"),
            value
        );
    }
}

#[test]
fn a_reload_recovers_from_github_failing_and_from_a_failed_save() {
    let setup = Unregistered::start();
    let back = setup.register(&[ADDRESS]);
    setup
        .github
        .fail("POST", "/conversions", Fault::Before(503));
    assert!(setup.get(&back).text().unwrap().contains("503"));

    let in_the_way = setup.server.data_dir().join("credentials.json");
    fs::create_dir(&in_the_way).unwrap();
    assert!(setup.get(&back).text().unwrap().contains("cannot save"));
    fs::remove_dir(&in_the_way).unwrap();
    assert_eq!(
        setup.get(&back).status(),
        200,
        "the code is spent, but the key was kept"
    );
    setup.wait_until_serving();
}
