//! As much of GitHub's API as `comment` uses, for `python/cpython#7`, with faults on request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

pub const TOKEN: &str = "ghs_0nlyF0rTheL00pbackServer";
pub const BOT: &str = "github-actions[bot]";
pub const COMMENTS: &str = "/repos/python/cpython/issues/7/comments";
/// IDs do not fit in 32 bits.
const FIRST_ID: usize = 5_000_000_000;

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: String,
    body: String,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: String::new(), body: body.to_string() }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"message": message}))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

/// What happens to one request in place of the usual.
#[derive(Clone)]
pub enum Fault {
    Answer(Reply),
    Hang,
    Close,
    /// The request is carried out first.
    After(Box<Fault>),
}

#[derive(Default)]
pub struct State {
    /// Whose the token is.
    pub login: String,
    pub comments: Vec<Value>,
    pub pulls: Vec<Value>,
    /// `METHOD /path?query`.
    pub requests: Vec<String>,
    /// Each strikes the first request that starts with its text, once.
    faults: Vec<(String, Fault)>,
    hanging: Vec<TcpStream>,
}

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { login: BOT.to_owned(), ..State::default() }));
        let server = Self { url: url.clone(), state: state.clone() };
        std::thread::spawn(move || {
            listener.incoming().for_each(|stream| serve(stream.unwrap(), &state, &url))
        });
        server
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn add(&self, login: &str, body: &str) {
        self.state().add(login, body);
    }

    pub fn fail(&self, request: &str, fault: Fault) {
        self.state().faults.push((request.to_owned(), fault));
    }

    pub fn answer(&self, request: &str, reply: Reply) {
        self.fail(request, Fault::Answer(reply));
    }

    pub fn bodies(&self) -> Vec<String> {
        let body = |comment: &Value| comment["body"].as_str().unwrap_or_default().to_owned();
        self.state().comments.iter().map(body).collect()
    }

    /// How many requests started with this text.
    pub fn count(&self, request: &str) -> usize {
        self.state().requests.iter().filter(|line| line.starts_with(request)).count()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>, url: &str) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let Some((request, _)) = head.first().and_then(|line| line.rsplit_once(' ')) else { return };

    let mut state = state.lock().unwrap();
    state.requests.push(request.to_owned());
    let at = state.faults.iter().position(|(start, _)| request.starts_with(start));
    let outcome = match at.map(|at| state.faults.remove(at).1) {
        _ if header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
            Fault::Answer(Reply::error(401, "Bad credentials"))
        }
        _ if header("user-agent").is_none() => Fault::Answer(Reply::error(403, "No User-Agent")),
        Some(Fault::After(fault)) => {
            state.carry_out(request, &body, url);
            *fault
        }
        Some(fault) => fault,
        None => Fault::Answer(state.carry_out(request, &body, url)),
    };
    match outcome {
        Fault::Answer(Reply { status, headers, body }) => {
            let length = body.len();
            let reply = format!(
                "HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
            );
            let _ = stream.write_all(reply.as_bytes());
        }
        Fault::Hang => state.hanging.push(stream),
        Fault::Close | Fault::After(_) => {}
    }
}

impl State {
    fn add(&mut self, login: &str, body: &str) -> Value {
        let id = FIRST_ID + self.comments.len();
        let link = format!("https://github.example/python/cpython/pull/7#issuecomment-{id}");
        let comment = json!({"id": id, "user": {"login": login}, "body": body, "html_url": link});
        self.comments.push(comment.clone());
        comment
    }

    fn carry_out(&mut self, request: &str, body: &Value, url: &str) -> Reply {
        let (route, query) = request.split_once('?').unwrap_or((request, ""));
        // GitHub's own links name a repository by its number.
        let route = route.replace("/repositories/1/", "/repos/python/cpython/");
        let text = body["body"].as_str().unwrap_or_default().trim_end();
        let not_found = Reply::error(404, "Not Found");
        match *route.split('/').collect::<Vec<_>>() {
            ["GET ", "user"] if self.login.ends_with("[bot]") => {
                Reply::error(403, "Resource not accessible by integration")
            }
            ["GET ", "user"] => Reply::new(200, json!({"login": self.login})),
            ["POST ", "graphql"] => {
                Reply::new(200, json!({"data": {"viewer": {"login": self.login}}}))
            }
            ["GET ", "repos", "python", "cpython", "issues", "7", "comments"] => {
                self.page(query, url)
            }
            ["POST ", "repos", "python", "cpython", "issues", "7", "comments"] => {
                Reply::new(201, self.add(&self.login.clone(), text))
            }
            // As on GitHub, a token that may write can edit anyone's comment.
            ["PATCH ", "repos", "python", "cpython", "issues", "comments", id] => {
                let comment = &mut self.comments[id.parse::<usize>().unwrap() - FIRST_ID];
                comment["body"] = text.into();
                Reply::new(200, comment.clone())
            }
            // GitHub ignores a filter that it cannot parse, so the client must not rely on it.
            ["GET ", "repos", "python", "cpython", "pulls"] => Reply::new(200, json!(self.pulls)),
            ["GET ", "repos", "python", "cpython", "pulls", number] => {
                let pull =
                    self.pulls.iter().find(|pull| pull["number"] == number.parse::<u64>().unwrap());
                pull.map_or(not_found, |pull| Reply::new(200, pull.clone()))
            }
            _ => not_found,
        }
    }

    fn page(&self, query: &str, url: &str) -> Reply {
        let number =
            |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.parse().ok());
        let (size, page): (usize, usize) =
            (number("per_page=").unwrap_or(30).min(100), number("page=").unwrap_or(1));
        let reply = Reply::new(200, json!(self.comments.chunks(size).nth(page - 1).unwrap_or(&[])));
        if page * size >= self.comments.len() {
            return reply;
        }
        let link =
            |page| format!("<{url}/repositories/1/issues/7/comments?per_page={size}&page={page}>");
        reply.header(
            "Link",
            &format!("{}; rel=\"first\", {}; rel=\"next\"", link(1), link(page + 1)),
        )
    }
}
