//! Sizes past which input is refused. Each is far above real use.

pub const LINE_BYTES: usize = 1 << 20;
pub const KEY_BYTES: usize = 2048;
/// The keys in one run, and also in two compared runs together.
pub const DISTINCT_KEYS: usize = 500_000;
/// The total length of a run's distinct keys.
pub const ALL_KEY_BYTES: usize = 48 << 20;
/// Blank lines, comments and other text in one file.
pub const LINES_WITHOUT_A_COUNTER: u64 = 5_000_000;
/// How deeply archives and compression may be nested.
pub const NESTING: usize = 6;
/// What one compressed stream or zip file may expand to.
pub const EXPANDED_BYTES: u64 = 16 << 30;
/// Past this size, a stream may expand to only [`EXPANSION`] times its packed size.
pub const FREELY_EXPANDED_BYTES: u64 = 1 << 30;
pub const EXPANSION: u64 = 200;
/// The size of a file that must be held in memory whole: JSON, or a zip file that is piped or nested.
pub const BUFFERED_BYTES: u64 = 256 << 20;
/// A file of timings.
pub const TIMINGS_BYTES: usize = 16 << 20;
/// The metadata of a JSON file, or one of its name tables.
pub const TABLE_BYTES: usize = 1 << 20;
/// Counts in one snapshot, over all its benchmarks and repeats.
pub const SNAPSHOT_COUNTS: usize = 10_000_000;
pub const REPEATS: usize = 1000;
