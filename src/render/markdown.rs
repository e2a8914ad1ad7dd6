//! GitHub-flavoured markdown.

use super::harmless;
use crate::document::{Align, Block, Cell, Item, Mark, Table};
use crate::model::Effect;
use crate::model::{Span, Text};

/// A zero-width space, which stops GitHub from seeing a mention, a reference or an emoji. A backslash
/// would not, since GitHub looks for those after unescaping.
const BREAK: char = '\u{200b}';

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Prose,
    TableCell,
    /// Markdown is not parsed inside `<summary>`.
    Html,
}

pub fn render(blocks: &[Block]) -> String {
    let mut out = String::with_capacity(400 << 10);
    push_blocks(&mut out, blocks);
    out.pop();
    out
}

/// Each block ends with a blank line.
fn push_blocks(out: &mut String, blocks: &[Block]) {
    let mut follows_list = false;
    for block in blocks {
        match block {
            Block::Heading(level, text) => {
                // A report sits inside a comment or a page that has headings of its own.
                out.extend(std::iter::repeat_n('#', usize::from(*level) + 2));
                out.push(' ');
                push_text(out, text, Context::Prose);
                out.push('\n');
            }
            Block::Paragraph(text) => {
                push_text(out, text, Context::Prose);
                out.push('\n');
            }
            // Two lists in a row would merge, unless the second uses a different bullet.
            Block::List(items) => items
                .iter()
                .for_each(|item| push_item(out, item, if follows_list { "* " } else { "- " })),
            Block::Table(table) => push_table(out, table),
            Block::Evidence(table) => {
                let mut inside = String::new();
                push_table(&mut inside, table);
                out.pop();
                out.push_str("  <details><summary>Evidence</summary>\n\n");
                inside.lines().for_each(|line| out.extend(["  ", line, "\n"]));
                out.push_str("\n  </details>\n\n");
                // The next list keeps the same bullet, so that it continues the list above the evidence.
                follows_list = false;
                continue;
            }
            Block::Fold { summary, blocks } => {
                out.push_str("<details>\n<summary>");
                push_text(out, summary, Context::Html);
                out.push_str("</summary>\n\n");
                push_blocks(out, blocks);
                out.push_str("</details>\n");
            }
            Block::Command(command) => {
                push_code(out, command, Context::Prose);
                out.push('\n');
            }
            Block::Chart(_) | Block::Plots(_) => continue,
        }
        follows_list = !follows_list && matches!(block, Block::List(_));
        out.push('\n');
    }
}

fn symbol(effect: Effect) -> &'static str {
    match effect {
        Effect::Better => "🟢",
        Effect::Worse => "🔴",
        Effect::Mixed => "🟡",
        Effect::Neutral => "⚪",
    }
}

fn push_item(out: &mut String, item: &Item, bullet: &str) {
    out.push_str(bullet);
    match item.mark {
        Mark::Plain => {}
        Mark::Warning => out.push_str("⚠️ "),
        Mark::Effect(effect) => {
            let (first, rest) = effect.word().split_at(1);
            out.extend([symbol(effect), " **", &first.to_uppercase(), rest, ".** "]);
        }
    }
    push_text(out, &item.text, Context::Prose);
    out.push('\n');
}

fn push_table(out: &mut String, table: &Table) {
    for column in &table.columns {
        out.push_str("| ");
        push_words(out, &column.title, Context::TableCell);
        out.push(' ');
    }
    out.push_str("|\n");
    out.extend(
        table
            .columns
            .iter()
            .map(|column| if column.align == Align::Right { "|--:" } else { "|:--" }),
    );
    out.push_str("|\n");
    for row in &table.rows {
        for cell in row {
            out.push_str("| ");
            match cell {
                Cell::Text(text) => push_text(out, text, Context::TableCell),
                Cell::Ratio(_, Some(effect)) => {
                    cell.push_number(out);
                    out.extend([" ", symbol(*effect)]);
                }
                _ => cell.push_number(out),
            }
            out.push(' ');
        }
        out.push_str("|\n");
    }
    if let Some(footer) = table.footer() {
        out.extend(["\n", &footer, "\n"]);
    }
}

/// All `Text` reaches markdown through this function, which escapes it.
fn push_text(out: &mut String, text: &Text, context: Context) {
    for span in &text.0 {
        match (span, context) {
            (Span::Plain(words), _) | (Span::Strong(words), Context::Html) => {
                push_words(out, words, context)
            }
            (Span::Strong(words), _) => {
                out.push_str("**");
                push_words(out, words, context);
                out.push_str("**");
            }
            (Span::Code(name), Context::Html) => {
                out.push_str("<code>");
                push_words(out, name, context);
                out.push_str("</code>");
            }
            (Span::Mark(effect), _) => out.extend([symbol(*effect), " "]),
            (Span::Code(name), _) => push_code(out, name, context),
        }
    }
}

fn push_code(out: &mut String, name: &str, context: Context) {
    // Two spans that touch would merge their fences.
    if out.ends_with('`') {
        out.push(BREAK);
    }
    if !name.is_empty()
        && name.bytes().fold(true, |all, byte| {
            all & byte.is_ascii_graphic() & (byte != b'`') & (byte != b'|') & (byte != b'#')
        })
    {
        return out.extend(["`", name, "`"]);
    }
    let mut name = harmless(name).into_owned();
    if context == Context::TableCell {
        // Parsers disagree on whether a backslash before an escaped pipe undoes the escape.
        name = name.replace("\\|", "\\\u{200b}|").replace('|', "\\|");
    }
    // GitHub's parser gives up on very long fences.
    let name = name.replace("````````", "```````\u{200b}`");
    let fence = "`".repeat(name.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let is_padded = name.is_empty() || name.starts_with(['`', ' ']) || name.ends_with(['`', ' ']);
    let padding = if is_padded { " " } else { "" };
    out.extend([&fence, padding, &name, padding, &fence]);
}

fn push_words(out: &mut String, words: &str, context: Context) {
    if words.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b',' | b';'))
    {
        return out.push_str(words);
    }
    let words = harmless(words);
    for (at, c) in words.char_indices() {
        let (before, after) = (&words[..at], &words[at + c.len_utf8()..]);
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            // GitHub looks for math after it has removed backslashes.
            '$' => out.push_str("<span>$</span>"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' if context != Context::Html => {
                out.extend(['\\', c])
            }
            _ => out.push(c),
        }
        let ends_with = |prefix: &str| {
            before
                .len()
                .checked_sub(prefix.len())
                .and_then(|at| before.get(at..))
                .is_some_and(|end| end.eq_ignore_ascii_case(prefix))
        };
        let links = match c {
            '@' | '#' => true,
            ':' => !after.starts_with(' ') && !after.is_empty(),
            '-' => ends_with("gh"),
            '.' => ends_with("www"),
            _ => false,
        };
        if links {
            out.push(BREAK);
        }
    }
}
