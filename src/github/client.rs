//! Requests, with their timeouts, redirects, retries and pages.

use std::cell::Cell;
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Method, Request, Response, header};
use ureq::tls::{RootCerts, TlsConfig};

use super::address::{Address, next_link};
use super::failure::Failure;
use super::{Api, Token};

pub(super) const RETRIES: u32 = 3;
const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 200;
/// Enough for a page of a hundred comments of 256 KiB each, with room for JSON's escapes.
const MOST_REPLY_BYTES: u64 = 64 << 20;
/// The wait that GitHub asks for when a rate limit names no time.
const UNSTATED_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub struct Patience {
    /// The time allowed for one request.
    pub timeout: Duration,
    /// The time allowed for waiting out all rate limits together.
    pub max_wait: Duration,
}

/// Whether a request that may have been carried out can be sent again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resend {
    Harmless,
    Duplicates,
}

pub struct Client {
    pub(super) api: Api,
    pub(super) token: Token,
    agent: Agent,
    patience: Patience,
    waited: Cell<Duration>,
    tell: fn(&str),
}

type Reply = Response<Vec<u8>>;

impl Client {
    /// `tell` is called with a message before each wait for a rate limit.
    pub fn new(api: Api, token: Token, patience: Patience, tell: fn(&str)) -> Self {
        let mut config = Agent::config_builder()
            .user_agent(concat!("pystats-diff/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // An enterprise server or a company's proxy may use a private certificate authority, so
            // the system's certificates are trusted.
            .tls_config(
                TlsConfig::builder()
                    .root_certs(RootCerts::PlatformVerifier)
                    .unversioned_rustls_crypto_provider(crypto().into())
                    .build(),
            )
            .timeout_global(Some(patience.timeout))
            .timeout_connect(Some(patience.timeout / 2))
            // We follow redirects ourselves: ureq would drop the token or the body, even on the same server.
            .max_redirects(0)
            // Connections are not reused, because on a stale one an unsent request looks like a lost reply.
            .max_idle_connections(0);
        if api.is_loopback() {
            // A proxy could read the unencrypted token, and would connect to its own loopback, not ours.
            config = config.proxy(None);
        }
        Self { api, token, agent: config.build().into(), patience, waited: Cell::default(), tell }
    }

    pub(super) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        parse(&self.request(&Method::GET, &self.api.rest(path), None, Resend::Harmless)?)
    }

    /// Returns `null` if the reply is not JSON, because the status alone says that the work was done.
    pub(super) fn send(
        &self,
        method: &Method,
        address: &Address,
        body: &Value,
        resend: Resend,
    ) -> Result<Value, Failure> {
        Ok(parse(&self.request(method, address, Some(body), resend)?).unwrap_or_default())
    }

    /// The items to `keep`, from every page of a list.
    pub(super) fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        keep: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>, Failure> {
        let mut address = self.api.rest(path);
        let mut items = Vec::new();
        for _ in 0..MOST_PAGES {
            let reply = self.request(&Method::GET, &address, None, Resend::Harmless)?;
            items.extend(parse::<Vec<T>>(&reply)?.into_iter().filter(&keep));
            let mut links = reply.headers().get_all(header::LINK).iter();
            match links.find_map(|links| next_link(links.to_str().ok()?)) {
                Some(next) => address = self.follow(next)?,
                None => return Ok(items),
            }
        }
        Err(Failure::Unusable(format!("the list goes on past {MOST_PAGES} pages")))
    }

    /// Waits before a retry. With the default timeout, that is one second, then two, then four.
    pub(super) fn pause(&self, retry: u32) {
        thread::sleep(self.patience.timeout / 30 * (1 << retry));
    }

    fn request(
        &self,
        method: &Method,
        address: &Address,
        body: Option<&Value>,
        resend: Resend,
    ) -> Result<Reply, Failure> {
        for retry in 0..RETRIES {
            match self.redirected(method, address.clone(), body) {
                Err(Failure::Throttled(wait)) => {
                    self.wait_out(wait.unwrap_or(UNSTATED_WAIT * (1 << retry)))?
                }
                Err(Failure::Unsent { .. }) => self.pause(retry),
                Err(Failure::Lost(_) | Failure::TimedOut) if resend == Resend::Harmless => {
                    self.pause(retry)
                }
                result => return result,
            }
        }
        self.redirected(method, address.clone(), body)
    }

    fn wait_out(&self, wait: Duration) -> Result<(), Failure> {
        let seconds = wait.as_secs();
        let waited = self.waited.get().saturating_add(wait);
        if waited > self.patience.max_wait {
            return Err(Failure::Unusable(format!(
                "GitHub's rate limit needs a wait of {seconds} s, which would pass --max-wait {}; try again later",
                self.patience.max_wait.as_secs()
            )));
        }
        self.waited.set(waited);
        (self.tell)(&format!("waiting {seconds} s for GitHub's rate limit"));
        thread::sleep(wait);
        Ok(())
    }

    /// Sends a request and follows its redirects, which a renamed repository answers with.
    fn redirected(
        &self,
        method: &Method,
        mut address: Address,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        for _ in 0..=MOST_REDIRECTS {
            let reply = self
                .exchange(method, &address, body)
                .map_err(|error| Failure::of_transport(&error, self.api.server(), &self.token))?;
            let location = reply.headers().get(header::LOCATION).and_then(|to| to.to_str().ok());
            match (reply.status().as_u16(), location) {
                (200..=299, _) => return Ok(reply),
                (301 | 302 | 307 | 308, Some(location)) => address = self.follow(location)?,
                _ => return Err(Failure::of_reply(&reply, &self.token)),
            }
        }
        Err(Failure::Unusable(format!("GitHub redirected more than {MOST_REDIRECTS} times")))
    }

    fn follow(&self, link: &str) -> Result<Address, Failure> {
        self.api.follow(link).ok_or_else(|| {
            Failure::Unusable(format!(
                "the reply points to {}, but the token is sent only to {}; check GITHUB_API_URL",
                self.token.quote(link),
                self.api.server()
            ))
        })
    }

    fn exchange(
        &self,
        method: &Method,
        address: &Address,
        body: Option<&Value>,
    ) -> Result<Reply, ureq::Error> {
        let request = Request::builder()
            .method(method)
            .uri(address.as_str())
            .header(header::ACCEPT, "application/vnd.github+json")
            .header(header::AUTHORIZATION, self.token.authorization());
        let (head, mut body) = match body {
            Some(body) => self.agent.run(
                request.header(header::CONTENT_TYPE, "application/json").body(body.to_string())?,
            ),
            None => self.agent.run(request.body(())?),
        }?
        .into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(MOST_REPLY_BYTES).read_to_vec()?))
    }
}

fn parse<T: DeserializeOwned>(reply: &Reply) -> Result<T, Failure> {
    serde_json::from_slice(reply.body()).map_err(|_| {
        Failure::Unusable("the reply is not from GitHub's API; check GITHUB_API_URL".to_owned())
    })
}

#[expect(
    deprecated,
    reason = "it lacks post-quantum key exchange, but builds in a tenth of the time"
)]
fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
