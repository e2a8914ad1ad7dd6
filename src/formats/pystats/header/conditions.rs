//! Follows `#if` and its kin. Conditions are not evaluated, but passed on to the C compiler.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::input::Problem;
use crate::model::Map;

const MOST_NESTING: usize = 32;
const MOST_BYTES: usize = 1024;

/// One branch of an `#if`.
#[derive(Debug, PartialEq, Eq)]
pub struct Condition {
    /// A C expression that is true only in this branch.
    pub expression: String,
    /// The line of the `#if`.
    pub line: u64,
    /// A macro in the expression that the header changes later, so that the printer would see another value.
    pub changed_macro: OnceCell<String>,
}

/// The branches around a token, outermost first.
pub type Conditions = Rc<[Rc<Condition>]>;

#[derive(Default)]
pub struct Preprocessor {
    pub around: Conditions,
    /// For each open `#if`, the tests of its branches so far, each negated and followed by `&&`.
    failed_tests: Vec<String>,
    branches: Vec<Rc<Condition>>,
    /// The line of each macro's last `#define` or `#undef`.
    macros: Map<String, u64>,
}

impl Preprocessor {
    /// `rest` is the text after the directive's name, without comments.
    pub fn directive(&mut self, name: &str, rest: &str, line: u64) -> Result<(), Problem> {
        let test = match name {
            "if" | "elif" => format!("({rest})"),
            "ifdef" | "elifdef" => format!("defined({rest})"),
            "ifndef" | "elifndef" => format!("!defined({rest})"),
            "else" | "endif" => String::new(),
            "define" | "undef" => {
                self.macros.extend(words(rest).next().map(|name| (name.to_owned(), line)));
                return Ok(());
            }
            _ => return Ok(()),
        };
        let mut around = self.around.to_vec();
        let (failed, first_line) = if name.starts_with("if") {
            (String::new(), line)
        } else {
            let (failed, branch) = self.failed_tests.pop().zip(around.pop()).ok_or_else(|| {
                Problem::at(line, format!("this `#{name}` has no `#if`; mend the header"))
            })?;
            (failed, branch.line)
        };
        if name != "endif" {
            if around.len() == MOST_NESTING || failed.len() + test.len() > MOST_BYTES {
                let limits = format!("{MOST_NESTING} levels and {MOST_BYTES} bytes");
                let message = format!("this condition is past the limits of {limits}; simplify it");
                return Err(Problem::at(line, message));
            }
            let branch = Rc::new(Condition {
                expression: format!("{failed}{test}").trim_end_matches([' ', '&']).to_owned(),
                line: first_line,
                changed_macro: OnceCell::new(),
            });
            self.failed_tests.push(format!("{failed}!{test} && ").replace("!!defined", "defined"));
            self.branches.push(branch.clone());
            around.push(branch);
        }
        self.around = around.into();
        Ok(())
    }

    /// Whether the current line is inside `#if 0`, where any text may stand.
    pub fn is_disabled(&self) -> bool {
        self.around.iter().any(|branch| branch.expression == "(0)")
    }

    /// Returns each macro with the line on which it was last defined or undefined.
    pub fn finish(self) -> Result<Map<String, u64>, Problem> {
        if let Some(open) = self.around.last() {
            return Err(Problem::at(open.line, "this `#if` has no `#endif`; is the file cut off?"));
        }
        for branch in &self.branches {
            let is_changed = |name: &&str| self.macros.get(*name) > Some(&branch.line);
            if let Some(name) = words(&branch.expression).find(is_changed) {
                branch.changed_macro.get_or_init(|| name.to_owned());
            }
        }
        Ok(self.macros)
    }
}

pub fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_character(c)).filter(|word| !word.is_empty())
}
