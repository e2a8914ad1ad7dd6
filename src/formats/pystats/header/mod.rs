//! Reads `pystats.h`, and writes a printer for it.
//!
//! Text becomes [`tokens`], then [`declarations`], then the [`counters`] below `PyStats`.

mod comments;
mod conditions;
mod counters;
mod declarations;
mod hints;
mod printer;
mod tokens;

use counters::Counter;

use crate::input::Problem;
use crate::model::NameTable;

/// A real header has under 10 KiB.
pub const MOST_BYTES: usize = 1 << 20;

/// C code that prints every counter in the header, or the first problem that would leave a counter out.
pub fn printer(header: &str) -> Result<String, Problem> {
    let counters: Result<Vec<Counter>, Problem> = read(header)?.into_iter().collect();
    Ok(printer::write(&counters?))
}

/// Maps each counter's pattern to the comment on its field. Fields that are not understood are left out.
pub fn explanations(header: &str) -> NameTable {
    let counters = read(header).unwrap_or_default().into_iter().flatten();
    counters
        .filter(|counter| !counter.explanation.is_empty())
        .map(|counter| (counter.pattern, counter.explanation))
        .collect()
}

#[cfg(test)]
pub fn patterns(header: &str) -> Result<Vec<String>, Problem> {
    read(header)?.into_iter().map(|counter| Ok(counter?.pattern)).collect()
}

fn read(header: &str) -> Result<Vec<Result<Counter, Problem>>, Problem> {
    if header.len() > MOST_BYTES {
        let limit = MOST_BYTES >> 20;
        return Err(Problem::new(format!("is over {limit} MiB, the limit for a header")));
    }
    counters::list(&declarations::read(&tokens::read(header)?)?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SAMPLE: &str = include_str!("../../../../golden/headers/pystats.h");

    #[test]
    fn a_header_cut_off_anywhere_is_refused() {
        assert!(printer(SAMPLE).is_ok());
        for end in 0..SAMPLE.trim_end().len() {
            assert!(printer(&SAMPLE[..end]).is_err(), "{end}");
        }
    }

    proptest! {
        #[test]
        fn a_damaged_header_gives_a_printer_or_a_line_that_exists(
            start in 0..SAMPLE.len(),
            length in 0..20_usize,
            stray in r#"([\[\]{};,*#/"'\\\n é]|struct|typedef|else|const|/\*){0,6}"#,
        ) {
            let mut header = SAMPLE.to_owned();
            header.replace_range(start..SAMPLE.len().min(start + length), &stray);
            match printer(&header) {
                Ok(c) => prop_assert!(c.contains("print_all_stats")),
                Err(problem) => prop_assert!(problem.line <= Some(header.lines().count() as u64)),
            }
        }
    }
}
