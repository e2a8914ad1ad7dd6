//! The kinds of run. Each is one folder: its reader, its catalogue and its sections.

mod format;
pub mod gimp;
pub mod pystats;
pub mod stm;

pub use format::Format;

/// Every format, in the order in which they are tried. Any text can be a pystats dump, so pystats is last.
pub fn all(deduction: gimp::Deduction) -> Vec<Box<dyn Format>> {
    vec![Box::new(stm::Stm), Box::new(gimp::Gimp(deduction)), Box::new(pystats::Pystats)]
}
