//! The structs and typedefs of a header.
//!
//! A declaration that cannot be understood is stored as a problem, which is reported only if
//! `PyStats` uses that declaration.

use std::rc::Rc;

use super::comments::Comment;
use super::conditions::Condition;
use super::hints::{Hint, SKIP_MARK};
use super::tokens::{Header, Token};
use crate::input::Problem;
use crate::model::Map;

/// How deeply structs and typedefs may nest.
pub const MOST_NESTING: usize = 16;

const QUALIFIERS: [&str; 3] = ["const", "volatile", "_Atomic"];
const INTEGER_WORDS: &str = "unsigned signed short int long size_t Py_ssize_t PyTime_t uintptr_t \
    uint8_t uint16_t uint32_t uint64_t int8_t int16_t int32_t int64_t";

#[derive(Clone)]
pub struct Type {
    pub base: Base,
    /// The arrays and pointers around the base type, outermost first.
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub enum Base {
    Integer,
    Struct(Rc<[Result<Member, Problem>]>),
    /// A typedef, `struct TAG`, or something that the header does not define.
    Named(Rc<str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Array,
    Pointer,
}

pub struct Member {
    pub name: String,
    pub line: u64,
    pub ty: Type,
    /// The `#if` branches around the member that start inside its struct.
    pub conditions: Vec<Rc<Condition>>,
    pub comment: Comment,
}

pub type Types = Map<String, Result<Type, Problem>>;

pub fn read(header: &Header) -> Result<Types, Problem> {
    let mut parser = Parser { header, types: Types::default() };
    let mut unreadable = Vec::new();
    let mut rest = header.tokens.as_slice();
    while let [first, after @ ..] = rest {
        let is_typedef = first.text == "typedef";
        let is_struct = first.text == "struct" && text_at(rest, 2) == "{";
        if !is_typedef && !is_struct {
            rest = after;
            continue;
        }
        let end = find_outside_braces(rest, ";").ok_or_else(|| {
            Problem::at(first.line, "this declaration has no end; is a `}` or `;` missing?")
        })?;
        let declaration = &rest[usize::from(is_typedef)..=end];
        match parser.declaration(declaration, 0) {
            Ok(names) if is_typedef => {
                names.into_iter().for_each(|name| parser.define(name.name, name.line, name.ty))
            }
            Ok(_) => {}
            Err(problem) => {
                let after_body = declaration.iter().rev().take_while(|token| token.text != "}");
                unreadable.push((after_body, problem));
            }
        }
        rest = &rest[end + 1..];
    }
    for (names, problem) in unreadable {
        for name in names {
            parser.types.entry(name.text.clone()).or_insert_with(|| Err(problem.clone()));
        }
    }
    Ok(parser.types)
}

/// The advice that ends a message about a member that may not be a counter at all.
pub fn or_skip() -> String {
    format!("or add the comment `// {SKIP_MARK}` if it is no counter")
}

struct Parser<'a> {
    header: &'a Header,
    types: Types,
}

impl Parser<'_> {
    fn define(&mut self, name: String, line: u64, ty: Type) {
        let definition = if self.types.contains_key(&name) {
            let name = Problem::quote(&name);
            let advice = "define it once, with any `#if` inside its braces";
            Err(Problem::at(line, format!("{name} is defined a second time; {advice}")))
        } else {
            Ok(ty)
        };
        self.types.insert(name, definition);
    }

    /// `tokens` ends with its semicolon.
    fn declaration(&mut self, tokens: &[Token], depth: usize) -> Result<Vec<Member>, Problem> {
        let first = &tokens[0];
        let (base, mut rest) = self.base(tokens, depth).ok_or_else(|| not_understood(tokens))?;
        let is_split = |token: &Token| token.conditions != first.conditions;
        if tokens.iter().take_while(|token| token.text != "{").chain(rest).any(is_split) {
            let message = "an `#if` splits this declaration; put whole declarations in each branch";
            return Err(Problem::at(first.line, message));
        }
        let mut members = Vec::new();
        if text_at(rest, 0) == ";" {
            return Ok(members);
        }
        while !rest.is_empty() {
            let (name, layers, after) = declarator(rest).ok_or_else(|| not_understood(tokens))?;
            if self.header.macros.contains_key(&name.text) {
                return Err(not_understood(tokens));
            }
            members.push(Member {
                name: name.text.clone(),
                line: name.line,
                ty: Type { base: base.clone(), layers },
                conditions: first.conditions.to_vec(),
                comment: self.header.comments.of(first.line, after[0].line),
            });
            rest = &after[1..];
        }
        Ok(members)
    }

    /// The type with which a declaration starts, and the tokens after it.
    fn base<'t>(&mut self, tokens: &'t [Token], depth: usize) -> Option<(Base, &'t [Token])> {
        let words = tokens.iter().take_while(|token| token.is_name()).count();
        // Unless a star or a body follows, the last word is the name being declared.
        let is_all_type = matches!(text_at(tokens, words), "*" | "{");
        let (words, rest) = tokens.split_at(words.checked_sub(usize::from(!is_all_type))?);
        let words: Vec<&str> = words
            .iter()
            .map(|word| &*word.text)
            .filter(|word| !QUALIFIERS.contains(word))
            .collect();
        let is_integer = |word: &&str| INTEGER_WORDS.split(' ').any(|known| known == *word);
        match (words.as_slice(), text_at(rest, 0)) {
            (["struct"] | ["struct", _], "{") if depth < MOST_NESTING => {
                let end = find_outside_braces(&rest[1..], "}")? + 1;
                let base = Base::Struct(self.members(&rest[0], &rest[1..end], depth + 1).into());
                if words.len() == 2 {
                    let ty = Type { base: base.clone(), layers: Vec::new() };
                    self.define(words.join(" "), rest[0].line, ty);
                }
                Some((base, &rest[end + 1..]))
            }
            ([], _) | (_, "{") => None,
            _ if words.iter().all(is_integer) => Some((Base::Integer, rest)),
            ([_] | ["struct", _], _) => Some((Base::Named(words.join(" ").into()), rest)),
            _ => None,
        }
    }

    fn members(
        &mut self,
        brace: &Token,
        mut body: &[Token],
        depth: usize,
    ) -> Vec<Result<Member, Problem>> {
        let mut members = Vec::new();
        while let Some(end) = find_outside_braces(body, ";") {
            let (tokens, rest) = body.split_at(end + 1);
            body = rest;
            if matches!(text_at(tokens, 0), ";" | "static_assert" | "_Static_assert") {
                continue;
            }
            let problem = match self.declaration(tokens, depth) {
                Ok(declared) if !declared.is_empty() => {
                    members.extend(declared.into_iter().map(|member| inside(brace, member)));
                    continue;
                }
                Ok(_) => not_understood(tokens),
                Err(problem) => problem,
            };
            if !self.is_skipped(tokens) {
                members.push(Err(problem));
            }
        }
        members.extend((!body.is_empty()).then(|| Err(not_understood(body))));
        members
    }

    /// Whether a skip mark surely covers the whole of a declaration that was not understood. It may
    /// not if the declaration spans lines, because a macro without a semicolon runs into the field
    /// on the next line.
    fn is_skipped(&self, tokens: &[Token]) -> bool {
        let (first, last) = (&tokens[0], &tokens[tokens.len() - 1]);
        (first.line == last.line || matches!(&*first.text, "struct" | "union" | "enum"))
            && self.header.comments.of(first.line, last.line).hint == Some(Hint::Scratch)
    }
}

/// Drops the conditions that hold for the whole struct.
fn inside(brace: &Token, mut member: Member) -> Result<Member, Problem> {
    if !member.conditions.starts_with(&brace.conditions) {
        let message = "an `#if` splits this struct; put its braces in one branch";
        return Err(Problem::at(brace.line, message));
    }
    member.conditions.drain(..brace.conditions.len());
    Ok(member)
}

/// Reads `*name[size]`. The remaining tokens start with the comma or semicolon after it.
fn declarator(tokens: &[Token]) -> Option<(&Token, Vec<Layer>, &[Token])> {
    let stars = tokens.iter().take_while(|token| token.text == "*").count();
    let (name, mut rest) = tokens[stars..].split_first().filter(|(name, _)| name.is_name())?;
    let mut layers = Vec::new();
    // The size is left to the C compiler, but the brackets must not be empty.
    while text_at(rest, 0) == "[" {
        let end = rest.iter().position(|token| token.text == "]").filter(|&end| end > 1)?;
        layers.push(Layer::Array);
        rest = &rest[end + 1..];
    }
    layers.extend(std::iter::repeat_n(Layer::Pointer, stars));
    matches!(text_at(rest, 0), "," | ";").then_some((name, layers, rest))
}

fn text_at(tokens: &[Token], at: usize) -> &str {
    tokens.get(at).map_or("", |token| &token.text)
}

fn find_outside_braces(tokens: &[Token], sign: &str) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        let is_found = depth == 0 && token.text == sign;
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        is_found
    })
}

fn not_understood(tokens: &[Token]) -> Problem {
    let mut text = String::new();
    for token in tokens.iter().take(80) {
        let is_tight = text.ends_with(['(', '[', '*']) || "()[],;".contains(&token.text);
        text.extend([if is_tight { "" } else { " " }, &token.text]);
    }
    let text = Problem::quote(text.trim_start());
    let advice = format!("write `TYPE name;` or `TYPE name[SIZE];`, {}", or_skip());
    Problem::at(tokens[0].line, format!("{text} is not understood; {advice}"))
}
