//! Writes the C functions for a list of counters.

use super::counters::{Counter, Scope, loop_variable};
use super::hints::Index;
use crate::formats::pystats::keys::catalogue;
use crate::formats::pystats::keys::spelling::{BEGIN_MARK, END_MARK};
use crate::model::Key;

pub fn write(counters: &[Counter]) -> String {
    let prelude = include_str!("prelude.c");
    let (prints, additions) = (body(counters, print), body(counters, add));
    format!(
        r#"{prelude}
static inline void
print_all_stats(FILE *out, const PyStats *stats)
{{
    fputs("{BEGIN_MARK} " PY_VERSION "\n", out);
    for (size_t op = 0; op < PYSTATS_LENGTH(_PyOpcode_Caches); op++) {{
        if (pystats_is_specializable(op)) {{
            fprintf(out, "opcode[%s].specializable: 1\n", PYSTATS_OPCODE(op));
        }}
    }}
{prints}    fputs("{END_MARK}\n", out);
}}

#ifdef Py_GIL_DISABLED
// Adds one thread's counters to the interpreter's.
static inline void
add_all_stats(PyStats *total, const PyStats *stats)
{{
{additions}}}
#endif

#endif // Py_STATS
"#
    )
}

fn add(Counter { path, pattern, .. }: &Counter) -> Vec<String> {
    let (total, value) = (format!("total->{path}"), format!("stats->{path}"));
    match catalogue::is_maximum(&Key::new(pattern)) {
        true => vec![format!("{total} = {value} > {total} ? {value} : {total};")],
        false => vec![format!("{total} += {value};")],
    }
}

fn print(counter: &Counter) -> Vec<String> {
    let value = format!("stats->{}", counter.path);
    let (mut format, mut arguments, mut anchor) = (counter.pattern.clone(), Vec::new(), Vec::new());
    for (at, index) in counter.indexes.iter().enumerate() {
        let variable = loop_variable(at);
        let (conversion, argument, always_there) = match index {
            Index::Number => ("%zu", variable.clone(), "0"),
            Index::Opcode => ("%s", format!("PYSTATS_OPCODE({variable})"), "NOP"),
            Index::Uop => ("%s", format!("PYSTATS_UOP({variable})"), "_NOP"),
        };
        format = format.replacen('*', conversion, 1);
        arguments.push(argument);
        anchor.push(format!("{variable} == {always_there}"));
    }
    arguments.push(format!("(uint64_t){value}"));
    let call = format!(r#"fprintf(out, "{format}: %" PRIu64 "\n", {});"#, arguments.join(", "));
    // An absent key reads as zero only if its first index is an opcode or a uop, so other zeros are printed.
    if counter.indexes.first().is_none_or(|&index| index == Index::Number) {
        return vec![call];
    }
    // A table that the catalogue lacks always prints one line, or it would read as not measured.
    let is_printed = match catalogue::entry(&Key::new(&counter.pattern)) {
        Some(_) => format!("{value} != 0"),
        None => format!("{value} != 0 || ({})", anchor.join(" && ")),
    };
    vec![format!("if ({is_printed}) {{"), format!("    {call}"), "}".to_owned()]
}

/// Writes each counter's statement inside its loops and conditions, which adjacent counters share.
fn body(counters: &[Counter], statement: fn(&Counter) -> Vec<String>) -> String {
    let mut body = Body::default();
    for counter in counters {
        body.move_to(&counter.scopes);
        statement(counter).iter().for_each(|line| body.line(line));
    }
    body.move_to(&[]);
    body.text
}

#[derive(Default)]
struct Body<'a> {
    text: String,
    open: Vec<&'a Scope>,
}

impl<'a> Body<'a> {
    fn move_to(&mut self, scopes: &'a [Scope]) {
        let shared = self.open.iter().zip(scopes).take_while(|(open, next)| *open == next).count();
        while self.open.len() > shared {
            match self.open.pop() {
                Some(Scope::If(_)) => self.text.push_str("#endif\n"),
                _ => self.line("}"),
            }
        }
        for scope in &scopes[shared..] {
            match scope {
                Scope::If(expression) => self.text.extend(["#if ", expression, "\n"]),
                Scope::Loop { variable: i, array, length } => {
                    let length = length
                        .map_or_else(|| format!("PYSTATS_LENGTH(stats->{array})"), Into::into);
                    self.line(&format!("for (size_t {i} = 0; {i} < {length}; {i}++) {{"));
                }
            }
            self.open.push(scope);
        }
    }

    fn line(&mut self, line: &str) {
        let loops = self.open.iter().filter(|scope| matches!(scope, Scope::Loop { .. })).count();
        self.text.extend([&"    ".repeat(1 + loops), line, "\n"]);
    }
}
