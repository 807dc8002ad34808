//! A request and its reply, with paging and field validation.

use axum::body::Bytes;
use axum::http::HeaderMap;
use serde_json::{Value, json};

use crate::support::github::world::{Caller, World};
use crate::support::github::{Event, Write};

/// The limit on a comment, a review and a pull request's body.
pub const BODY_CHARACTERS: usize = 65_536;

pub struct Call {
    pub method: String,
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: HeaderMap,
    pub bytes: Bytes,
    pub body: Value,
    /// `None` when the credentials are not valid.
    pub caller: Option<Caller>,
    pub is_git: bool,
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub write: Option<Write>,
    pub redeliver: Option<Box<Event>>,
}

/// The error is a refusal, so that `?` can return it.
pub type Outcome = Result<Reply, Reply>;

impl Reply {
    pub fn bytes(status: u16, body: Vec<u8>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body,
            write: None,
            redeliver: None,
        }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::bytes(status, body.to_string().into_bytes())
            .header("content-type", "application/json; charset=utf-8")
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(
            status,
            json!({"message": message, "status": status.to_string()}),
        )
    }

    pub fn not_found() -> Self {
        Self::error(404, "Not Found")
    }

    pub fn invalid(message: &str) -> Self {
        let errors = json!([{"code": "custom", "message": message}]);
        Self::json(
            422,
            json!({"message": "Validation Failed", "errors": errors}),
        )
    }

    /// The first value of a header stands.
    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        if self.headers.iter().all(|(present, _)| present != name) {
            self.headers.push((name.to_owned(), value.to_string()));
        }
        self
    }

    pub fn wrote(mut self, write: Write) -> Outcome {
        self.write = Some(write);
        Ok(self)
    }
}

pub fn number(text: &str) -> Result<u64, Reply> {
    text.parse().map_err(|_| Reply::not_found())
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), Reply> {
    holds.then_some(()).ok_or_else(|| Reply::invalid(otherwise))
}

/// A string that must be there, must not be blank, and has at most this many characters.
pub fn text<'a>(object: &'a Value, field: &str, most: usize) -> Result<&'a str, Reply> {
    let text = optional_text(object, field, most)?.filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| Reply::invalid(&format!("{field} is missing")))
}

pub fn optional_text<'a>(
    object: &'a Value,
    field: &str,
    most: usize,
) -> Result<Option<&'a str>, Reply> {
    let text = object[field].as_str();
    let fits = text.is_none_or(|text| text.chars().count() <= most);
    require(
        fits,
        &format!("{field} is too long (maximum is {most} characters)"),
    )?;
    Ok(text)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn strings(value: &Value) -> Vec<String> {
    let texts = list(value).iter().filter_map(Value::as_str);
    texts.map(str::to_owned).collect()
}

impl Call {
    pub fn login(&self) -> &str {
        self.caller.as_ref().map_or("", Caller::login)
    }

    pub fn header(&self, name: &str) -> &str {
        (self.headers.get(name)).map_or("", |value| value.to_str().unwrap())
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let found = self.query.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    /// This request's address under `/repositories/ID`, the form of GitHub's links and redirects.
    pub fn url_by_id(&self, world: &World, id: u64, replace: Option<(&str, &str)>) -> String {
        let path = match self.path.strip_prefix("/repos/") {
            Some(named) => {
                let rest = named.splitn(3, '/').nth(2).map(|rest| format!("/{rest}"));
                format!("/repositories/{id}{}", rest.unwrap_or_default())
            }
            None => self.path.clone(),
        };
        let pairs = self.query.iter().map(|(key, value)| (&**key, &**value));
        let kept = pairs.filter(|(key, _)| replace.is_none_or(|(name, _)| name != *key));
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        let query = query.extend_pairs(kept.chain(replace)).finish();
        let url = format!("{}{path}?{query}", world.api_url());
        url.trim_end_matches('?').to_owned()
    }

    pub fn per_page(&self) -> usize {
        let asked = self
            .parameter("per_page")
            .and_then(|size| size.parse().ok());
        asked.unwrap_or(30).clamp(1, 100)
    }

    /// One page of a list, inside an object if `wrapper` names its field. `id` is the repository's, or 0.
    pub fn page<T>(
        &self,
        world: &World,
        id: u64,
        wrapper: Option<&str>,
        items: impl IntoIterator<Item = T>,
        to_json: impl Fn(T) -> Value,
    ) -> Outcome {
        let items: Vec<T> = items.into_iter().collect();
        let (total, size) = (items.len(), self.per_page());
        let page = self.parameter("page").and_then(|page| page.parse().ok());
        let page: usize = page.unwrap_or(1).max(1);
        let shown = items.into_iter().skip((page - 1) * size).take(size);
        let shown: Value = shown.map(to_json).collect();
        let reply = match wrapper {
            Some(field) => Reply::json(200, json!({"total_count": total, field: shown})),
            None => Reply::json(200, shown),
        };
        if page * size >= total {
            return Ok(reply);
        }
        let link = |page: usize| self.url_by_id(world, id, Some(("page", &page.to_string())));
        let (next, last) = (link(page + 1), link(total.div_ceil(size)));
        Ok(reply.header(
            "link",
            format!("<{next}>; rel=\"next\", <{last}>; rel=\"last\""),
        ))
    }
}
