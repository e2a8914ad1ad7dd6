//! What `gen-printer` cannot print is an error, never a missing counter.

use std::fs;

use super::{SAMPLE, sample_header};
use crate::support::{Scratch, assert_contains, error, stdout};

fn refusal(header: &str) -> String {
    error(&["gen-printer", &Scratch::new().write("pystats.h", header)])
}

/// `members` starts on line 3.
fn header_with(members: &str) -> String {
    format!(
        "typedef struct {{\nuint64_t first;\n{members}\nuint64_t last;\n}} Inner;\n\
         typedef struct {{ Inner inner_stats; }} PyStats;\n"
    )
}

#[test]
fn a_member_that_is_not_understood_is_named_with_its_line() {
    for (members, expected) in [
        ("double seconds;", "line 3: `double` is neither an integer nor a struct"),
        ("char name[8];", "line 3: `char` is neither"),
        ("struct elsewhere x;", "line 3: `struct elsewhere` is neither"),
        ("uint64_t *counts;", "line 3: `counts` points to an unknown number"),
        ("uint64_t *counts[2];", "line 3: `counts` points to an unknown number"),
        ("uint64_t bits : 3;", "line 3: `uint64_t bits : 3;` is not understood"),
        ("uint64_t open[];", "line 3: `uint64_t open[];` is not understood"),
        ("uint64_t;", "line 3: `uint64_t;` is not understood"),
        ("uint64_t a,;", "line 3: `uint64_t a,;` is not understood"),
        ("uint64_t a", "line 3: `uint64_t a uint64_t last;` is not understood"),
        ("void (*hook)(void);", "line 3: `void(*hook)(void);` is not understood"),
        ("union { int a; } u;", "line 3: `union { int a; } u;` is not understood"),
        ("struct { int a; };", "line 3: `struct { int a; };` is not understood"),
        ("COUNTERS(X)", "line 3: `COUNTERS(X) uint64_t last;` is not understood"),
        ("// pystats: skip\nCOUNTERS(X)", "line 4: `COUNTERS(X) uint64_t last;`"),
        ("#define BOTH a, b\nuint64_t BOTH;", "line 4: `uint64_t BOTH;` is not understood"),
        ("#include \"more.h\"", "line 3: `#include uint64_t last;` is not understood"),
        ("uint64_t a\n#if X\n, b\n#endif\n;", "line 3: an `#if` splits this declaration"),
        ("#ifdef X\nint a;\n#endif\n#undef X", "line 3: `X` changes after this `#if`"),
        ("uint64_t a; // pystats: by uop", "line 3: `a` is said to be indexed"),
        ("Inner again;", "does a struct contain itself?"),
        ("#if X", "line 3: this `#if` has no `#endif`"),
        ("#else", "line 3: this `#else` has no `#if`"),
        ("/* open", "line 3: this comment has no end"),
        ("struct {", "line 1: this declaration has no end"),
    ] {
        assert_contains(&refusal(&header_with(members)), expected);
    }
}

#[test]
fn a_struct_that_is_not_understood_is_named_with_its_line() {
    let root = "typedef struct { Inner inner; } PyStats;";
    for (inner, expected) in [
        ("\ntypedef union { int a; } Inner;", "line 2: `union { int a; } Inner;`"),
        ("typedef struct { int a } Inner;", "line 1: `int a` is not understood"),
        (
            "#if X\ntypedef struct { int a; } Inner;\n#else\ntypedef struct { int b; } Inner;\n#endif",
            "line 4: `Inner` is defined a second time",
        ),
    ] {
        assert_contains(&refusal(&format!("{inner}\n{root}")), expected);
    }
}

#[test]
fn a_field_that_would_be_read_as_another_is_refused() {
    for members in [
        "Frees object_stats; Frees object;",
        "struct { int Frees; } object_stats;",
        "struct { int specializable; } opcode_stats[256];",
        "Frees uops[4];",
    ] {
        let header = format!(
            "typedef struct {{ int frees; }} Frees;\ntypedef struct {{ {members} }} PyStats;"
        );
        let message = refusal(&header);
        assert_contains(&message, "would be read as something else; rename the field");
    }
}

#[test]
fn another_file_is_refused() {
    assert_contains(&refusal(""), "name Include/cpython/pystats.h");
    assert_contains(&refusal("#include \"cpython/pystats.h\"\n"), "name Include/cpython/pystats.h");
    assert_contains(&refusal(&" ".repeat((1 << 20) + 1)), "is over 1 MiB");
    assert_contains(&error(&["gen-printer", "absent.h"]), "absent.h: cannot be read");
}

#[test]
fn structs_that_multiply_are_refused() {
    let mut header = "typedef int T0;\n".to_owned();
    for level in 1..=12 {
        header += &format!("typedef struct {{ T{} a, b, c, d, e, f; }} T{level};\n", level - 1);
    }
    assert_contains(&refusal(&(header + "typedef T12 PyStats;")), "limits of 10000 members");
}

#[test]
fn a_refusal_leaves_files_alone() {
    let scratch = Scratch::new();
    let printer = scratch.write("printer.h", "earlier");
    error(&["gen-printer", &scratch.write("bad.h", header_with("float x;")), "-o", &printer]);
    assert_eq!(fs::read_to_string(printer).unwrap(), "earlier");

    let header = scratch.write("pystats.h", sample_header());
    assert_contains(&error(&["gen-printer", &header, "-o", &header]), "would be lost");
    assert_eq!(stdout(&["gen-printer", &header]), stdout(&["gen-printer", SAMPLE]));
}
