//! The names of cache entries. Each is a hash of everything that its entry depends on.

use std::ffi::OsStr;

use ring::digest::{Context, SHA256};

const BYTES: usize = 16;

#[derive(Clone)]
pub struct CacheKey(Context);

impl CacheKey {
    pub fn new() -> Self {
        Self(Context::new(&SHA256))
    }

    #[must_use]
    pub fn and_bytes(mut self, part: &[u8]) -> Self {
        // The length keeps "ab", "c" apart from "a", "bc".
        self.0.update(&(part.len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    #[must_use]
    pub fn and(self, part: impl AsRef<OsStr>) -> Self {
        self.and_bytes(part.as_ref().as_encoded_bytes())
    }

    #[must_use]
    pub fn and_all(self, parts: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        parts.into_iter().fold(self, Self::and).and("")
    }

    pub fn name(&self) -> String {
        let digest = self.0.clone().finish();
        digest.as_ref()[..BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn is_name(name: &str) -> bool {
        name.len() == BYTES * 2 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
    }
}
