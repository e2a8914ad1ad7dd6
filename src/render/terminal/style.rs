//! Colours, signs and padding.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::model::Effect;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ink {
    #[default]
    Plain,
    Strong,
    Faint,
    Name,
    StrongName,
    Bar,
    Warning,
    Effect(Effect),
}

impl Ink {
    /// Only the eight basic colours, which a terminal's theme keeps legible on its background.
    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong | Self::Effect(Effect::Neutral) => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Name => AnsiColor::Cyan.on_default(),
            Self::StrongName => AnsiColor::Cyan.on_default().bold(),
            Self::Bar => AnsiColor::Blue.on_default(),
            Self::Warning | Self::Effect(Effect::Mixed) => AnsiColor::Yellow.on_default().bold(),
            Self::Effect(Effect::Better) => AnsiColor::Green.on_default().bold(),
            Self::Effect(Effect::Worse) => AnsiColor::Red.on_default().bold(),
        }
    }

    /// Styles what `push` writes. No style outlasts its line, since pagers reset it there.
    pub fn around(self, out: &mut String, push: impl FnOnce(&mut String)) {
        if self == Self::Plain {
            return push(out);
        }
        let style = self.style();
        let _ = write!(out, "{style}");
        push(out);
        let _ = write!(out, "{style:#}");
    }
}

/// The sign of an effect. Each is one column wide, and is never drawn as an emoji.
pub fn sign(effect: Effect) -> &'static str {
    match effect {
        Effect::Better => "✓",
        Effect::Worse => "✗",
        Effect::Mixed => "±",
        Effect::Neutral => "○",
    }
}

/// The columns that text without control characters takes.
pub fn width_of(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

pub fn push_spaces(out: &mut String, count: usize) {
    push_repeated(out, " ", count);
}

pub fn push_repeated(out: &mut String, piece: &str, count: usize) {
    out.extend(std::iter::repeat_n(piece, count));
}
