//! One self-contained page.

use crate::document::Block;

pub fn render(blocks: &[Block]) -> String {
    let mut out = String::new();
    pulldown_cmark::html::push_html(
        &mut out,
        pulldown_cmark::Parser::new_ext(
            &super::markdown::render(blocks),
            pulldown_cmark::Options::ENABLE_TABLES,
        ),
    );
    out
}
