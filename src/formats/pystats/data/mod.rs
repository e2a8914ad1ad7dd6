//! What is known about CPython, as tab-separated files.

/// The rows of one of our data files, without its comments.
pub fn rows<const COLUMNS: usize>(
    file: &'static str,
) -> impl Iterator<Item = [&'static str; COLUMNS]> {
    file.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut fields = line.split('\t').map(|field| if field == "-" { "" } else { field });
        std::array::from_fn(|_| fields.next().unwrap_or_default())
    })
}
