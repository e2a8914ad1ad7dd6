//! Finds our comment, and creates or updates it.

use std::cell::OnceCell;

use anyhow::{Error, Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::address::percent_encoded;
use super::client::{RETRIES, Resend};
use super::failure::Failure;
use super::{Client, Target};

/// The author of what a workflow's own token posts.
const ACTIONS_LOGIN: &str = "github-actions[bot]";

/// The hidden first line that identifies our comment. It counts only on the first line, so neither
/// text from input nor a quotation of the comment can pass for it.
pub struct Marker(String);

impl Marker {
    pub fn new(id: &str) -> Self {
        Self(match id {
            "" => "<!-- pystats-diff -->".to_owned(),
            id => format!("<!-- pystats-diff: {} -->", percent_encoded(id)),
        })
    }

    /// How many bytes the marker adds to a comment.
    pub fn bytes(&self) -> usize {
        self.0.len() + 1
    }

    pub fn above(self, markdown: &str) -> Draft {
        Draft { body: format!("{}\n{markdown}", self.0) }
    }
}

/// A comment, with its marker.
pub struct Draft {
    body: String,
}

impl Draft {
    pub fn body(&self) -> &str {
        &self.body
    }

    fn has_marker_of(&self, comment: &Comment) -> bool {
        comment.lines().next() == self.body.lines().next()
    }

    fn says_the_same_as(&self, comment: &Comment) -> bool {
        comment.lines().eq(self.body.trim_end().lines())
    }
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    /// Absent for a deleted account.
    user: Option<User>,
    html_url: Option<String>,
}

impl Comment {
    /// The lines for comparing, since an edit in the browser changes line ends and trims the text.
    fn lines(&self) -> std::str::Lines<'_> {
        self.body.as_deref().unwrap_or_default().trim_end().lines()
    }
}

#[derive(Deserialize)]
struct User {
    login: String,
}

/// What to do when there is no comment to update.
#[derive(Clone, Copy, PartialEq)]
pub enum IfAbsent {
    Create,
    StaySilent,
}

/// What was done, and where it can be seen.
pub enum Posted {
    Created(String),
    Updated(String),
    Unchanged(String),
    Nothing,
}

/// The comments of one pull request.
pub struct Thread<'a> {
    client: &'a Client,
    target: &'a Target,
    number: u64,
    login: OnceCell<String>,
}

impl<'a> Thread<'a> {
    pub fn new(client: &'a Client, target: &'a Target, number: u64) -> Self {
        Self { client, target, number, login: OnceCell::new() }
    }

    pub fn post(&self, draft: &Draft, if_absent: IfAbsent) -> Result<Posted> {
        if let Some(comment) = self.own_comment(draft).map_err(|f| self.cannot("read", f))? {
            let link = self.link(comment.html_url.as_deref());
            if draft.says_the_same_as(&comment) {
                return Ok(Posted::Unchanged(link));
            }
            let path = format!("repos/{}/issues/comments/{}", self.target.repository, comment.id);
            match self.write(&Method::PATCH, &path, draft, Resend::Harmless) {
                Ok(_) => return Ok(Posted::Updated(link)),
                // Someone has just deleted the comment.
                Err(failure) if failure.is_refusal(404) => {}
                Err(failure) => return Err(self.cannot("update the comment on", failure)),
            }
        }
        match if_absent {
            IfAbsent::Create => self.create(draft).map(Posted::Created),
            IfAbsent::StaySilent => Ok(Posted::Nothing),
        }
    }

    /// GitHub may have stored the comment even if its reply was lost, so we look for the comment
    /// before trying again. After a timeout the comment could still appear at any time, so there is
    /// no second try.
    fn create(&self, draft: &Draft) -> Result<String> {
        let mut is_first_try = true;
        loop {
            let failure = match self.write(&Method::POST, &self.path(), draft, Resend::Duplicates) {
                Ok(reply) => return Ok(self.link(reply["html_url"].as_str())),
                Err(failure @ (Failure::Lost(_) | Failure::TimedOut)) => failure,
                Err(failure) => return Err(self.cannot("comment on", failure)),
            };
            let unsure = || {
                format!(
                    "the comment may not have reached {}: {failure}; run this again, which updates it if it did",
                    self.name()
                )
            };
            match self.await_comment(draft) {
                Ok(Some(comment)) => return Ok(self.link(comment.html_url.as_deref())),
                Ok(None) if is_first_try && matches!(failure, Failure::Lost(_)) => {
                    is_first_try = false
                }
                Ok(None) | Err(_) => return Err(Error::msg(unsure())),
            }
        }
    }

    fn await_comment(&self, draft: &Draft) -> Result<Option<Comment>, Failure> {
        for retry in 0..RETRIES {
            self.client.pause(retry);
            if let Some(comment) = self.own_comment(draft)? {
                return Ok(Some(comment));
            }
        }
        Ok(None)
    }

    /// Finds the comment that has the marker and that this token's account wrote. The author
    /// matters because anyone can copy the marker, and a token with write access could edit their
    /// comment.
    fn own_comment(&self, draft: &Draft) -> Result<Option<Comment>, Failure> {
        let path = format!("{}?per_page=100", self.path());
        let marked = self.client.list(&path, |comment| draft.has_marker_of(comment))?;
        if marked.is_empty() {
            return Ok(None);
        }
        let login = match self.login.get() {
            Some(login) => login,
            None => self.ask_login().map(|login| self.login.get_or_init(|| login))?,
        };
        Ok(marked
            .into_iter()
            .find(|comment| comment.user.as_ref().is_some_and(|user| user.login == *login)))
    }

    fn ask_login(&self) -> Result<String, Failure> {
        match self.client.get::<User>("user") {
            // `/user` refuses an app's token, such as a workflow's. Only GraphQL gives an app's login.
            Err(failure) if failure.is_refusal(403) => {}
            user => return Ok(user?.login),
        }
        let query = json!({"query": "query { viewer { login } }"});
        match self.client.send(&Method::POST, &self.client.api.graphql(), &query, Resend::Harmless)
        {
            Ok(reply) => {
                reply["data"]["viewer"]["login"].as_str().map(str::to_owned).ok_or_else(|| {
                    Failure::Unusable("GitHub did not say whose token this is; try again".into())
                })
            }
            Err(Failure::Refused { .. }) => Ok(ACTIONS_LOGIN.to_owned()),
            Err(failure) => Err(failure),
        }
    }

    fn write(
        &self,
        method: &Method,
        path: &str,
        draft: &Draft,
        resend: Resend,
    ) -> Result<Value, Failure> {
        self.client.send(method, &self.client.api.rest(path), &json!({"body": draft.body}), resend)
    }

    fn path(&self) -> String {
        format!("repos/{}/issues/{}/comments", self.target.repository, self.number)
    }

    fn name(&self) -> String {
        format!("{}#{}", self.target.repository, self.number)
    }

    fn link(&self, url: Option<&str>) -> String {
        url.map_or_else(|| self.name(), |url| self.client.token.quote(url))
    }

    fn cannot(&self, action: &str, failure: Failure) -> Error {
        anyhow!("cannot {action} {}: {}", self.name(), self.target.explain(&failure))
    }
}
