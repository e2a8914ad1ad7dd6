//! Runs a command and collects the dumps that it writes.
