//! The `pystats-diff` command.

/// A comparison is over in milliseconds, of which the system's allocator would take a third.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    pystats_diff::main()
}
