//! The printer for the sample header, compiled and run.

use serde_json::json;

use super::{SAMPLE, run_c, sample_header};
use crate::support::{self, Scratch, assert_contains, counter, error, stdout};

/// What `sample.c` prints when built with these flags.
pub fn dump(flags: &[&str]) -> String {
    let scratch = Scratch::new();
    scratch.write("Python.h", include_str!("stand_in.h"));
    for internal in ["opcode_metadata", "runtime", "uop_metadata"] {
        scratch.write(&format!("pycore_{internal}.h"), "");
    }
    stdout(&["gen-printer", SAMPLE, "-o", &scratch.path("printer.h")]);
    let flags = [flags, &["-pedantic", "-Igolden/headers"]].concat();
    String::from_utf8(run_c("sample.c", &scratch.path(""), &flags).stdout).unwrap()
}

#[test]
fn every_form_is_printed_under_its_path() {
    let expected = "\
# pystats begin 3.13.99
opcode[BINARY_SLICE].specializable: 1
opcode[STORE_SLICE].specializable: 1
opcode[LOAD_ATTR].specializable: 1
opcode[NOP].restarts: 0
opcode[LOAD_ATTR].specialization.failure_kinds[1]: 1
opcode[LOAD_ATTR].execution_count: 4611686018427387903
opcode[LOAD_ATTR].pair_count[IMPORT_NAME]: 2
opcode[200].execution_count: 3
import.cache_hits: 4
import.finds: 0
import.loads: 5
import.lazy[0].deferred: 0
import.lazy[0].reified: 0
import.lazy[0].failed: 0
import.lazy[1].deferred: 6
import.lazy[1].reified: 7
import.lazy[1].failed: 8
import.depth_hist[0]: 0
import.depth_hist[1]: 0
import.depth_hist[2]: 9
import.grid[0][0]: 0
import.grid[0][1]: 0
import.grid[1][0]: 10
import.grid[1][1]: 0
import.by_caller[NOP]: 0
import.by_caller[IMPORT_NAME]: 11
import.from_traces: 0
object.frees: 13
optimization.attempts: 15
optimization.opcode[_SET_IP].execution_count: 16
optimization.opcode[_SET_IP].pair_count[_NOP]: 17
optimization.opcode[7].execution_count: 18
optimization.guards_removed[_NOP]: 0
optimization.guards_removed[_SET_IP]: 19
gc[0].object_visits: 20
gc[1].object_visits: 21
# pystats end
";
    assert_eq!(dump(&["-D_Py_TIER2"]), expected);
}

#[test]
fn conditional_members_stay_conditional() {
    let conditional = ["import.lock_waits", "import.from_traces", "import.plain", "optimization."];
    for (flags, expected) in [
        (&[][..], [false, false, true, false]),
        (&["-DPy_GIL_DISABLED"], [true, false, false, false]),
        (&["-DPy_GIL_DISABLED", "-D_Py_TIER2"], [true, false, false, true]),
    ] {
        let dump = dump(flags);
        assert_eq!(conditional.map(|key| dump.contains(key)), expected, "{flags:?}");
    }
}

#[test]
fn a_free_threaded_build_can_add_up_its_threads() {
    let twice = dump(&["-DPy_GIL_DISABLED"]);
    for line in ["import.lazy[1].reified: 14\n", "[IMPORT_NAME]: 4\n", "gc[1].object_visits: 42\n"]
    {
        assert_contains(&twice, line);
    }
}

#[test]
fn threads_keep_the_highest_of_a_maximum() {
    let scratch = Scratch::new();
    let header = sample_header().replace("cache_hits", "wait_max_ns");
    let printer = stdout(&["gen-printer", &scratch.write("pystats.h", header)]);
    let [total, value] = ["total", "stats"].map(|name| format!("{name}->import_stats.wait_max_ns"));
    assert_contains(&printer, &format!("{total} = {value} > {total} ? {value} : {total};"));
}

#[test]
fn a_new_table_that_is_all_zero_reads_as_zero() {
    let scratch = Scratch::new();
    let dump = dump(&[]);
    let base = scratch.write("base.txt", dump.replace("[NOP].restarts: 0", "[SEND].restarts: 5"));
    let report = support::json(&[&base, &scratch.write("head.txt", dump)]);
    let restarts = counter(&report, "opcode[SEND].restarts");
    assert_eq!([&restarts["base"], &restarts["head"]], [&json!(5), &json!(0)]);
    assert_eq!(report["head"]["python"], "3.13");
}

#[test]
fn a_dump_that_is_cut_off_is_caught() {
    let scratch = Scratch::new();
    let dump = dump(&[]);
    for end in ["opcode[STORE_SLICE]", "import.loads", "1\n# pystats end"] {
        let cut = scratch.write("cut.txt", &dump[..dump.find(end).unwrap()]);
        assert_contains(&error(&[cut]), "cut off");
    }
}

#[test]
fn a_header_gives_the_same_printer_however_it_was_saved() {
    let (scratch, header) = (Scratch::new(), sample_header());
    let expected = stdout(&["gen-printer", SAMPLE]);
    let utf16 = format!("\u{feff}{header}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 6] = [
        header.replace('\n', "\r\n").into(),
        header.replace('\n', " \r").into(),
        header.replace("uint64_t ", "uint64_t\t").trim_end().into(),
        format!("\u{feff}{header}").into(),
        [b"// Andr\xe9\n", header.as_bytes()].concat(),
        utf16,
    ];
    for bytes in saved {
        assert_eq!(stdout(&["gen-printer", &scratch.write("pystats.h", bytes)]), expected);
    }
    let piped = support::finish(support::command().args(["gen-printer", "-"]).write_stdin(header));
    assert_eq!(piped.stdout, expected);
}
