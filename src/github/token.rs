//! The token. It has no `Debug` or `Display`, so no message can hold it by accident.

use anyhow::{Context, Result, ensure};

use super::variable;

const MOST_QUOTED_CHARS: usize = 300;

pub struct Token(String);

impl Token {
    pub fn from_environment() -> Result<Self> {
        let (name, token) = ["GITHUB_TOKEN", "GH_TOKEN"]
            .into_iter()
            .find_map(|name| Some((name, variable(name)?)))
            .context(
                "no token: set GITHUB_TOKEN or GH_TOKEN (in a workflow, to `${{ github.token }}`), or pass --dry-run to print the comment",
            )?;
        ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'')),
            "{name} holds a space, a quote, a line break or another character that no token has; set it to the token alone"
        );
        Ok(Self(token))
    }

    pub(super) fn authorization(&self) -> String {
        format!("Bearer {}", self.0)
    }

    /// Makes a server's text safe to print, since the server may have echoed the request with its token.
    pub(super) fn quote(&self, words: &str) -> String {
        words.replace(&self.0, "***").chars().take(MOST_QUOTED_CHARS).collect()
    }
}
