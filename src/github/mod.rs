//! Posts a comment on a pull request.
