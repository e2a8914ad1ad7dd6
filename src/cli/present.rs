//! Chooses the view and the format, and writes the report.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::flags::{OutputArgs, OutputFormat};
use super::output;
use crate::document::Block;
use crate::render::{csv, diff, html, json, markdown, splice, terminal};
use crate::report::{Report, View, fit};

/// Safe whether GitHub's limit of 65,536 counts characters or bytes.
pub const COMMENT_BYTES: usize = 65_000;
/// GitHub's limit for a job summary.
pub const FULL_BYTES: usize = 1 << 20;

impl OutputArgs {
    /// The file that the report goes to, if any.
    pub fn file(&self) -> Option<&Path> {
        self.splice.as_deref().or(self.output.as_deref()).filter(|path| !output::is_stdout(path))
    }

    pub fn chosen_format(&self) -> OutputFormat {
        let extension = self
            .output
            .as_deref()
            .and_then(Path::extension)
            .map(|extension| extension.to_string_lossy().to_lowercase());
        let is_for_pasting = matches!(self.view, Some(View::Comment | View::ReleaseNotes));
        self.format.unwrap_or(match extension.as_deref() {
            Some("html" | "htm") => OutputFormat::Html,
            Some("json") => OutputFormat::Json,
            Some("csv") => OutputFormat::Csv,
            Some("diff" | "patch") => OutputFormat::Diff,
            _ if self.file().is_none() && !is_for_pasting && std::io::stdout().is_terminal() => {
                OutputFormat::Terminal
            }
            _ => OutputFormat::Markdown,
        })
    }
}

pub fn write_report(report: &Report, args: &OutputArgs) -> Result<()> {
    write(&render_report(report, args)?, args)
}

pub fn render_report(report: &Report, args: &OutputArgs) -> Result<String> {
    match args.chosen_format() {
        OutputFormat::Json => Ok(json::render(report)?),
        OutputFormat::Csv => Ok(csv::render(report)?),
        OutputFormat::Diff => {
            ensure!(
                report.comparison.is_pair(),
                "the diff format needs two inputs; `pystats-diff convert` lists one run"
            );
            Ok(diff::render(report))
        }
        _ => render_view(|view| view.of(report), args),
    }
}

pub fn render_view(blocks: impl FnOnce(View) -> Vec<Block>, args: &OutputArgs) -> Result<String> {
    let is_terminal = args.chosen_format() == OutputFormat::Terminal;
    let view = args.view.unwrap_or(if is_terminal { View::Summary } else { View::Full });
    render_blocks(
        blocks(view),
        args,
        if view == View::Comment { COMMENT_BYTES } else { FULL_BYTES },
    )
}

/// `max_bytes` applies to markdown, unless the user gave another size.
pub fn render_blocks(blocks: Vec<Block>, args: &OutputArgs, max_bytes: usize) -> Result<String> {
    match args.chosen_format() {
        OutputFormat::Markdown => fitted_markdown(blocks, args.max_bytes.unwrap_or(max_bytes)),
        OutputFormat::Terminal => Ok(terminal::render(&blocks, terminal_width())),
        OutputFormat::Html => Ok(html::render(&blocks)),
        _ => bail!(
            "this command writes markdown, terminal text or HTML; for data, use --filter with a comparison"
        ),
    }
}

pub fn fitted_markdown(blocks: Vec<Block>, max_bytes: usize) -> Result<String> {
    fit(blocks, max_bytes, markdown::render).map_err(|needed| {
        anyhow!("the title and verdict alone take {needed} bytes; raise --max-bytes")
    })
}

fn terminal_width() -> usize {
    let columns = || std::env::var("COLUMNS").ok()?.parse().ok();
    terminal_size::terminal_size_of(std::io::stdout())
        .map(|(width, _)| usize::from(width.0))
        .or_else(columns)
        .unwrap_or(80)
}

/// A markdown file's bytes, with `text` in its marked region.
pub fn spliced(path: &Path, text: &str) -> Result<Vec<u8>> {
    let document =
        std::fs::read(path).with_context(|| format!("{}: cannot be read", path.display()))?;
    splice::splice(&document, text).map_err(|problem| anyhow!("{}: {problem}", path.display()))
}

/// Sends rendered text to stdout, a file, or a region of a file.
pub fn write(text: &str, args: &OutputArgs) -> Result<()> {
    if let Some(path) = &args.splice {
        return output::write_file(path, &spliced(path, text)?);
    }
    let keeps_styles = match args.color {
        _ if args.chosen_format() != OutputFormat::Terminal => true,
        clap::ColorChoice::Auto => {
            args.file().is_none()
                && anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == clap::ColorChoice::Always,
    };
    let plain = (!keeps_styles).then(|| anstream::adapter::strip_str(text).to_string());
    output::write_to(args.file(), plain.as_deref().unwrap_or(text).as_bytes())
}
