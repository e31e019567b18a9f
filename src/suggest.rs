//! Finds what a misspelt name was meant to be.

/// The candidate that is fewest edits from `name`, if that is few enough to be a slip.
pub(crate) fn closest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let most = name.len().div_ceil(3);
    let similar = known.filter(|other| other.len().abs_diff(name.len()) <= most);
    let scored = similar.map(|other| (distance(name.as_bytes(), other.as_bytes()), other));
    scored.filter(|&(edits, _)| edits <= most).min_by_key(|&(edits, _)| edits).map(|best| best.1)
}

/// Levenshtein's distance, one row of the table at a time.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<_> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j].min(row[j + 1]) + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
