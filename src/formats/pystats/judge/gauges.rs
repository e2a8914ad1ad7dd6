//! The measures by which a benchmark is judged, and the counters that each adds up.

use crate::formats::pystats::align::Aligned;
use crate::formats::pystats::keys::catalogue::{self, *};
use crate::formats::pystats::keys::spelling::without_register_suffix;
use crate::judge::{Gauge, Nature, Terms};
use crate::model::Key;

const fn gauge(name: &'static str, label: &'static str, cost: f64, nature: Nature) -> Gauge {
    Gauge { name, label, cost, nature }
}

pub static INSTRUCTIONS: Gauge = gauge("instructions", "instructions", 1.0, Nature::Volume);
pub static CALLS: Gauge = gauge("python_calls", "Python calls", 3.0, Nature::Volume);
pub static SLOW_PATH: Gauge = gauge("slow_path", "slow path", 5.0, Nature::Exact);
pub static ALLOCATOR: Gauge = gauge("allocator_calls", "allocator calls", 5.0, Nature::Wavering);
pub static INCREFS: Gauge = gauge("increfs", "increfs", 0.5, Nature::Settling);
pub static GC_VISITS: Gauge = gauge("gc_visits", "GC visits", 1.0, Nature::Jumpy);
pub static CACHE_MISSES: Gauge =
    gauge("method_cache_misses", "method-cache misses", 10.0, Nature::Jumpy);
pub static TIER_1: Gauge = gauge("tier1_instructions", "tier-1 instructions", 1.0, Nature::Exact);
pub static EXITS: Gauge = gauge("trace_exits", "trace exits", 3.0, Nature::Exact);

/// What `explain` says of each.
pub static MEANINGS: [(&Gauge, &str); 9] = [
    (&INSTRUCTIONS, "Tier-1 instructions that ran, with the uops of tier 2."),
    (&CALLS, "Calls to Python functions: `call.pyeval_calls` and `call.inlined_py_calls`."),
    (
        &SLOW_PATH,
        "Executions, in either tier, of generic instructions that have specializations, plus the misses of those specializations.",
    ),
    (&ALLOCATOR, "`object.allocations`. Reuse from a freelist is no call to the allocator."),
    (
        &INCREFS,
        "Increments of the reference counts of mortal objects: `object.interpreter_increfs` and `object.increfs`.",
    ),
    (&GC_VISITS, "Objects that the garbage collector visited, in all generations."),
    (&CACHE_MISSES, "Misses of the method cache, for ordinary and for dunder names."),
    (&TIER_1, "Instructions that ran in tier 1: the work that tier 2 did not take over."),
    (&EXITS, "Times that a uop's guard failed, so that its trace was left."),
];

/// The sums that the gauges are made of.
#[derive(Clone, Copy)]
pub enum Sum {
    Instructions,
    Tier1,
    Uops,
    Calls,
    /// Generic instructions and their uops, with their families' misses.
    SlowPath,
    Misses,
    Allocator,
    Allocations,
    Increfs,
    CacheMisses,
    Exits,
    /// Attempts to specialize.
    Attempts,
    Visits,
    Visits0,
    Visits1,
    Visits2,
    Collections0,
    Collections1,
    Collections2,
}

pub const SUMS: usize = Sum::Collections2 as usize + 1;
/// The visits and the collections of each generation.
pub const GENERATIONS: [[Sum; 2]; 3] = [
    [Sum::Visits0, Sum::Collections0],
    [Sum::Visits1, Sum::Collections1],
    [Sum::Visits2, Sum::Collections2],
];

pub fn terms_of(aligned: &Aligned, key: &Key) -> Terms {
    if key.is_pair() {
        return 0;
    }
    let Some(entry) = catalogue::entry(key) else { return 0 };
    let name = key.index();
    let generation = || name.parse().ok().and_then(|at: usize| GENERATIONS.get(at));
    let sums: &[Sum] = match entry.pattern {
        EXECUTIONS if aligned.slow_path_of(name.trim_suffix("_ADAPTIVE")).is_some() => {
            &[Sum::Instructions, Sum::Tier1, Sum::SlowPath]
        }
        EXECUTIONS => &[Sum::Instructions, Sum::Tier1],
        UOPS => &[Sum::Instructions, Sum::Uops],
        MISSES if aligned.slow_path_of(name).is_some() => &[Sum::SlowPath, Sum::Misses],
        UOP_EXECUTIONS
            if generic_of(name).is_some_and(|opcode| aligned.slow_path_of(opcode).is_some()) =>
        {
            &[Sum::SlowPath]
        }
        UOP_MISSES => &[Sum::Exits],
        SUCCESSES | FAILURES => &[Sum::Attempts],
        "object.allocations" => &[Sum::Allocator, Sum::Allocations],
        "object.from_freelist" => &[Sum::Allocations],
        "object.type_cache_misses" | "object.type_cache_dunder_misses" => &[Sum::CacheMisses],
        "gc[*].object_visits" if aligned.counts_gc_visits != [true; 2] => &[],
        "gc[*].object_visits" if let Some(&[visits, _]) = generation() => &[Sum::Visits, visits],
        "gc[*].collections" if let Some(&[_, collections]) = generation() => &[collections],
        pattern if PYTHON_CALLS.contains(&pattern) => &[Sum::Calls],
        pattern if MORTAL_INCREFS.contains(&pattern) => &[Sum::Increfs],
        _ => &[],
    };
    sums.iter().fold(0, |terms, &sum| terms | 1 << sum as u32)
}

/// The instruction whose work a uop would do unspecialized in tier 2.
pub fn generic_of(uop: &str) -> Option<&str> {
    Some(without_register_suffix(uop).strip_prefix('_')?.trim_suffix("_TIER_TWO"))
}
