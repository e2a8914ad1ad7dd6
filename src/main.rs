//! The `pystats-diff` command.

fn main() -> std::process::ExitCode {
    pystats_diff::main()
}
