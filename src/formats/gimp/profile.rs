//! Adds up running time by thread, library and function.

use super::check_distinct;
use super::keys::{self, Timed};
use super::records::{Address, Place};
use super::replay::Weight;
use super::stacks::Stack;
use crate::input::Problem;
use crate::model::{Count, Key, Map, Set};

/// Names for addresses. Addresses differ from one process to the next, so no key holds one.
pub struct Symbols {
    /// Position 0 is the unknown library, and likewise in `functions`.
    libraries: Set<String>,
    functions: Set<(usize, String)>,
    by_address: Map<Address, usize>,
}

impl Symbols {
    pub fn new() -> Self {
        Self {
            libraries: Set::from_iter([keys::UNKNOWN_LIBRARY.to_owned()]),
            functions: Set::from_iter([(0, keys::NO_SYMBOL.to_owned())]),
            by_address: Map::default(),
        }
    }

    pub fn add(&mut self, address: Address, place: &Place) -> Result<(), Problem> {
        if self.by_address.contains_key(&address) {
            return Ok(());
        }
        let or = |name: &str, absent| keys::index(if name.is_empty() { absent } else { name });
        let file = place.object.rsplit(['/', '\\']).next().unwrap_or_default();
        let library = self.libraries.insert_full(or(file, keys::UNKNOWN_LIBRARY)).0;
        let function = self.functions.insert_full((library, or(&place.symbol, keys::NO_SYMBOL))).0;
        self.by_address.insert(address, function);
        check_distinct(self.by_address.len(), "addresses")
    }
}

#[derive(Clone, Copy, Default)]
struct Cost {
    exclusive: Weight,
    inclusive: Weight,
    /// The number of the last stack that counted towards `inclusive`, so that recursion counts once.
    seen_in: u64,
}

#[derive(Clone, Copy, Default)]
struct ThreadCost {
    seen: Weight,
    running: Weight,
}

#[derive(Default)]
struct Totals {
    seen: Weight,
    running: Weight,
    as_recorded: Weight,
    to_running: Weight,
    to_sleeping: Weight,
    stacks: Weight,
}

pub struct Profile<'a> {
    symbols: &'a Symbols,
    thread_names: &'a Set<String>,
    totals: Totals,
    threads: Vec<ThreadCost>,
    libraries: Vec<Cost>,
    functions: Vec<Cost>,
    stacks_added: u64,
}

impl<'a> Profile<'a> {
    pub fn new(symbols: &'a Symbols, thread_names: &'a Set<String>) -> Self {
        Self {
            symbols,
            thread_names,
            totals: Totals::default(),
            threads: vec![ThreadCost::default(); thread_names.len()],
            libraries: vec![Cost::default(); symbols.libraries.len()],
            functions: vec![Cost::default(); symbols.functions.len()],
            stacks_added: 0,
        }
    }

    /// `running` is the state after deduction.
    pub fn add(&mut self, stack: &Stack, running: bool) {
        let (weight, totals) = (stack.weight, &mut self.totals);
        let thread = &mut self.threads[stack.thread];
        for (sum, applies) in [
            (&mut totals.seen, true),
            (&mut totals.running, running),
            (&mut totals.as_recorded, stack.running),
            (&mut totals.to_running, running && !stack.running),
            (&mut totals.to_sleeping, !running && stack.running),
            (&mut totals.stacks, running && !stack.frames.is_empty()),
            (&mut thread.seen, true),
            (&mut thread.running, running),
        ] {
            if applies {
                *sum += weight;
            }
        }
        if !running {
            return;
        }
        self.stacks_added += 1;
        for (depth, address) in stack.frames.iter().enumerate() {
            let function = self.symbols.by_address.get(address).copied().unwrap_or(0);
            let library = self.symbols.functions[function].0;
            for cost in [&mut self.libraries[library], &mut self.functions[function]] {
                if depth == 0 {
                    cost.exclusive += weight;
                }
                if std::mem::replace(&mut cost.seen_in, self.stacks_added) != self.stacks_added {
                    cost.inclusive += weight;
                }
            }
        }
    }

    /// A log without backtraces gives no counters.
    pub fn counters(&self) -> Vec<(Key, Count)> {
        let totals = &self.totals;
        if totals.seen.samples == 0 {
            return Vec::new();
        }
        let timed = |keys: Timed, indexes: [&str; 2], weight: Weight| {
            [
                (keys::fill(keys.samples, indexes), Count::from(weight.samples)),
                (keys::fill(keys.time, indexes), Count::from(weight.microseconds) * 1000),
            ]
        };
        let mut counters = Vec::from(timed(keys::RUNNING, ["", ""], totals.running));
        let counts = [
            (keys::THREAD_SAMPLES, totals.seen),
            (keys::RUNNING_AS_RECORDED, totals.as_recorded),
            (keys::TO_RUNNING, totals.to_running),
            (keys::TO_SLEEPING, totals.to_sleeping),
            (keys::STACKS, totals.stacks),
        ];
        counters.extend(counts.map(|(key, weight)| (Key::new(key), weight.samples.into())));
        for (name, cost) in self.thread_names.iter().zip(&self.threads) {
            let name = keys::index(if name.is_empty() { keys::UNNAMED_THREAD } else { name });
            counters.push((keys::fill(keys::THREAD_SEEN, [&name, ""]), cost.seen.samples.into()));
            counters.extend(timed(keys::THREAD, [&name, ""], cost.running));
        }
        let mut add = |[exclusive, inclusive]: [Timed; 2], indexes: [&str; 2], cost: &Cost| {
            if cost.inclusive.samples > 0 {
                counters.extend(timed(exclusive, indexes, cost.exclusive));
                // Nearly every stack passes through code without a symbol, so its inclusive time
                // says nothing.
                if indexes[1] != keys::NO_SYMBOL {
                    counters.extend(timed(inclusive, indexes, cost.inclusive));
                }
            }
        };
        let Symbols { libraries, functions, .. } = self.symbols;
        for (name, cost) in libraries.iter().zip(&self.libraries) {
            add([keys::LIBRARY_EXCLUSIVE, keys::LIBRARY_INCLUSIVE], [name, ""], cost);
        }
        for ((library, name), cost) in functions.iter().zip(&self.functions) {
            let indexes = [libraries[*library].as_str(), name];
            add([keys::FUNCTION_EXCLUSIVE, keys::FUNCTION_INCLUSIVE], indexes, cost);
        }
        counters
    }
}
