//! Why a request failed, in the terms that decide what to do next.

use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::Timeout;
use ureq::http::{Response, StatusCode};

use super::Token;

/// Any text from the server has been through [`Token::quote`], so a failure is safe to print.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// GitHub did nothing, and would answer the same again.
    #[error("GitHub answered {status}{words}")]
    Refused { status: StatusCode, words: String },
    /// GitHub did nothing. It may have said how long to wait.
    #[error("GitHub's rate limit was reached")]
    Throttled(Option<Duration>),
    /// The request was never sent.
    #[error("cannot connect to {server} ({why}); check the network and GITHUB_API_URL")]
    Unsent { server: String, why: String },
    /// The request has ended without a usable reply, and may have been carried out.
    #[error("{0}")]
    Lost(String),
    /// The request may still be carried out later.
    #[error("GitHub did not answer within --timeout")]
    TimedOut,
    #[error("{0}")]
    Unusable(String),
}

impl Failure {
    pub fn of_transport(error: &ureq::Error, server: &str, token: &Token) -> Self {
        use ureq::Error;
        let why = token.quote(&error.to_string());
        let is_unsent = match error {
            Error::Timeout(Timeout::Resolve | Timeout::Connect)
            | Error::HostNotFound
            | Error::ConnectionFailed
            | Error::ConnectProxyFailed(_) => true,
            Error::Timeout(_) => return Self::TimedOut,
            Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
            _ => false,
        };
        match is_unsent {
            true => Self::Unsent { server: server.to_owned(), why },
            false => Self::Lost(format!("the connection to {server} failed ({why})")),
        }
    }

    pub fn of_reply(reply: &Response<Vec<u8>>, token: &Token) -> Self {
        let status = reply.status();
        let words = explanation(reply.body()).map(|words| format!(" ({})", token.quote(&words)));
        let words = words.unwrap_or_default();
        let number = |name: &str| reply.headers().get(name)?.to_str().ok()?.parse::<u64>().ok();
        let until_reset = || {
            let reset = number("x-ratelimit-reset")
                .filter(|_| number("x-ratelimit-remaining") == Some(0))?;
            let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs();
            Some(reset.saturating_sub(now).max(1))
        };
        let wait = number("retry-after").or_else(until_reset).map(Duration::from_secs);
        match status.as_u16() {
            429 => Self::Throttled(wait),
            403 if wait.is_some() || words.contains("rate limit") => Self::Throttled(wait),
            500.. => Self::Lost(format!("GitHub answered {status}{words}")),
            _ => Self::Refused { status, words },
        }
    }

    pub fn is_refusal(&self, code: u16) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == code)
    }
}

/// The `message` of GitHub's reply, followed by the messages in its `errors`.
fn explanation(body: &[u8]) -> Option<String> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let errors = body["errors"].as_array().into_iter().flatten();
    let messages: Vec<&str> =
        [&body].into_iter().chain(errors).filter_map(|error| error["message"].as_str()).collect();
    (!messages.is_empty()).then(|| messages.join(": "))
}
