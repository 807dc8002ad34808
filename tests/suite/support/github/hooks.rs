//! Webhooks: the queue of events, sending them, and the log that redelivery works from.

use std::sync::LazyLock;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::world::{World, now};
use super::{GitHub, Shared, WEBHOOK_SECRET};

#[derive(Clone, Debug)]
pub struct Event {
    pub name: String,
    pub guid: String,
    pub payload: Value,
}

#[derive(Default)]
pub struct Hooks {
    pub url: Option<String>,
    pub pending: Vec<Event>,
    /// Each attempt, oldest first, with its row in the API.
    pub attempts: Vec<(Event, Value)>,
}

/// The value of `X-Hub-Signature-256`.
pub fn signature(secret: &str, body: &[u8]) -> String {
    let mut mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    mac.update(body);
    format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
}

impl World {
    fn event(&mut self, name: &str, payload: Value) -> Event {
        Event {
            name: name.to_owned(),
            guid: format!("00000000-0000-4000-8000-{:012x}", self.next_id()),
            payload,
        }
    }

    pub fn queue(&mut self, name: &str, payload: Value) {
        let event = self.event(name, payload);
        self.hooks.pending.push(event);
    }
}

impl Shared {
    /// Returns the status of the answer, or 0 when none came.
    pub fn deliver(&self, event: &Event, redelivery: bool) -> u16 {
        static CLIENT: LazyLock<reqwest::blocking::Client> = LazyLock::new(|| {
            let client = reqwest::blocking::Client::builder().no_proxy();
            let client = client.pool_max_idle_per_host(0).tls_certs_only([]);
            client.timeout(Duration::from_secs(120)).build().unwrap()
        });
        let url = self.lock().hooks.url.clone();
        let body = event.payload.to_string();
        let response = url.and_then(|url| {
            let request = CLIENT
                .post(url)
                .header("content-type", "application/json")
                .header("x-github-event", &event.name)
                .header("x-github-delivery", &event.guid)
                .header(
                    "x-hub-signature-256",
                    signature(WEBHOOK_SECRET, body.as_bytes()),
                );
            request.body(body).send().ok()
        });
        let status = response.map_or(0, |response| response.status().as_u16());
        let mut world = self.lock();
        let row = json!({
            "id": world.next_id(), "guid": event.guid, "delivered_at": now(),
            "redelivery": redelivery, "duration": 0.1, "status_code": status,
            "status": if (200..300).contains(&status) { "OK" } else { "failed" },
            "event": event.name, "action": event.payload["action"],
            "installation_id": event.payload["installation"]["id"],
            "repository_id": event.payload["repository"]["id"], "throttled_at": null,
        });
        world.hooks.attempts.push((event.clone(), row));
        status
    }
}

impl GitHub {
    /// Where deliveries and redeliveries go. They are signed with `WEBHOOK_SECRET`.
    pub fn set_hook(&self, url: &str) {
        self.world.lock().hooks.url = Some(url.to_owned());
    }

    /// An event of the test's own making, with a new delivery id. It is not queued.
    pub fn event(&self, name: &str, payload: Value) -> Event {
        self.world.lock().event(name, payload)
    }

    /// Empties the queue, for a test that drops, repeats or reorders events.
    pub fn take_events(&self) -> Vec<Event> {
        std::mem::take(&mut self.world.lock().hooks.pending)
    }

    /// Returns the status of the answer, or 0 when none came. The attempt is logged either way.
    pub fn deliver(&self, event: &Event) -> u16 {
        self.world.deliver(event, false)
    }

    /// Delivers everything queued, in order, and returns each answer's status.
    pub fn deliver_pending(&self) -> Vec<u16> {
        let events = self.take_events();
        events.iter().map(|event| self.deliver(event)).collect()
    }
}
