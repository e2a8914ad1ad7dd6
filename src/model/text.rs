//! Sentences that keep our words apart from names taken from input.

use std::borrow::Cow;
use std::fmt;

use super::effect::Effect;

/// A run of text in one style.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Span {
    Plain(Cow<'static, str>),
    Strong(Cow<'static, str>),
    /// A name, shown verbatim. Everything taken from input belongs here.
    Code(String),
    /// A sign, colour or badge for the words that follow.
    Mark(Effect),
}

impl Span {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Plain(text) | Self::Strong(text) => text,
            Self::Code(text) => text,
            Self::Mark(_) => "",
        }
    }
}

/// One line of prose.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text(pub Vec<Span>);

/// Joins strings and [`Text`]s into a [`Text`].
macro_rules! text {
    ($($part:expr),+ $(,)?) => {
        $crate::model::Text::default()$(.then($part))+
    };
}
pub(crate) use text;

impl Text {
    pub fn code(name: impl Into<String>) -> Self {
        Self(vec![Span::Code(name.into())])
    }

    pub fn strong(words: impl Into<Cow<'static, str>>) -> Self {
        Self(vec![Span::Strong(words.into())])
    }

    /// `text`, after the sign of an effect.
    pub fn marked_as(effect: Effect, text: impl Into<Self>) -> Self {
        Self(vec![Span::Mark(effect)]).then(text)
    }

    /// Parses prose of ours in which names stand between backticks.
    pub fn marked(prose: &str) -> Self {
        let span = |(at, part): (usize, &str)| match at % 2 {
            0 => Span::Plain(part.to_owned().into()),
            _ => Span::Code(part.to_owned()),
        };
        Self(prose.split('`').enumerate().filter(|(_, part)| !part.is_empty()).map(span).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        if self.0.is_empty() {
            *self = more.into();
        } else {
            self.0.extend(more.into().0);
        }
    }

    #[must_use]
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.push(more);
        self
    }

    /// `a`, `a and b`, or `a, b and c`.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let mut items = items.into_iter().peekable();
        let mut list = items.next().unwrap_or_default();
        while let Some(item) = items.next() {
            list.push(if items.peek().is_some() { ", " } else { " and " });
            list.push(item);
        }
        list
    }

    /// Lists at most `most` names, and ends with "and N more" if there are others.
    pub fn names(names: &[impl AsRef<str>], most: usize) -> Self {
        let more = (names.len() > most).then(|| format!("{} more", names.len() - most).into());
        Self::list(names.iter().take(most).map(|name| Self::code(name.as_ref())).chain(more))
    }

    /// The number of characters in the plain-text form.
    pub fn length(&self) -> usize {
        self.to_string().chars().count()
    }

    /// Cuts the longest names until the text has at most `most` characters, or no long name is left.
    #[must_use]
    pub fn shortened(mut self, most: usize) -> Self {
        const SHORT_NAME: usize = 24;
        while let Some(excess @ 1..) = self.length().checked_sub(most)
            && let Some(Span::Code(name)) = self
                .0
                .iter_mut()
                .filter(|span| matches!(span, Span::Code(_)))
                .max_by_key(|span| span.as_str().chars().count())
            && name.chars().count() > SHORT_NAME + 1
        {
            let kept = name.chars().count().saturating_sub(excess + 1).max(SHORT_NAME);
            *name = name.chars().take(kept).chain(['…']).collect();
        }
        self
    }

    /// Capitalizes the first letter, unless the text starts with a name.
    #[must_use]
    pub fn capitalized(mut self) -> Self {
        if let Some(Span::Plain(words)) = self.0.first_mut()
            && let Some(first) = words.to_mut().get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        self
    }
}

impl From<&'static str> for Text {
    fn from(words: &'static str) -> Self {
        Self(vec![Span::Plain(words.into())])
    }
}

impl From<String> for Text {
    fn from(words: String) -> Self {
        Self(vec![Span::Plain(words.into())])
    }
}

/// Plain text, with names between backticks.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|span| match span {
            Span::Code(name) => write!(f, "`{name}`"),
            words => f.write_str(words.as_str()),
        })
    }
}
