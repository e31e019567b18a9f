//! Changes CLIF or LLVM IR by words and lines, in ways that often get past the reader.

use fastrand::Rng;
use std::collections::HashMap;
use std::ops::Range;

/// Words at the edges of what is allowed, which few texts have.
const EXTREMES: &str = "i1 i2 i7 i24 i63 i65 i128 i129 i256 i4096 f16 f128 half bfloat fp128 void \
    i1x1 i1x64 i8x1 i8x3 i16x2 i32x3 i64x1 i64x32 i128x2 f16x8 f32x1 f64x3 i8x256 i8x2xN i1x64xN \
    0 1 2 3 7 31 32 33 63 64 65 127 128 255 256 2047 2048 4095 4096 32767 32768 65535 65536 \
    1048576 268435456 1073741824 2147483647 2147483648 4294967295 4294967296 70368744177664 \
    9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 \
    0x7fffffff 0x80000000 0x8000000000000000 0xffffffffffffffffffffffffffffffff";

/// Words of one kind can often stand for one another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Number,
    Type,
    /// `v7` or `%x`.
    Value,
    /// Any other word, by the punctuation before it: after `=`, it is likely an opcode.
    After(u8),
}

struct Word {
    place: Range<usize>,
    kind: Kind,
}

fn words(text: &str) -> Vec<Word> {
    let (bytes, mut words) = (text.as_bytes(), Vec::new());
    let (mut end, mut before) = (0, b'\n');
    while let Some(&first) = bytes.get(end) {
        let start = end;
        let dotted = first == b'%' || first == b'@';
        let belongs = |b: &&u8| b.is_ascii_alphanumeric() || **b == b'_' || dotted && **b == b'.';
        end += 1;
        if dotted || belongs(&&first) {
            end += bytes[end..].iter().take_while(belongs).count();
            words.push(Word { place: start..end, kind: kind(&bytes[start..end], before) });
            before = b' ';
        } else if first != b' ' {
            before = first;
        }
    }
    words
}

fn kind(word: &[u8], before: u8) -> Kind {
    match word {
        [b'0'..=b'9', ..] => Kind::Number,
        [b'i' | b'f', b'0'..=b'9', ..] => Kind::Type,
        b"half" | b"bfloat" | b"float" | b"double" | b"fp128" | b"ptr" | b"void" => Kind::Type,
        [b'v', b'0'..=b'9', ..] | [b'%', ..] => Kind::Value,
        [b'@', ..] => Kind::After(b'@'),
        _ => Kind::After(before),
    }
}

fn pick<T: Copy>(items: impl IntoIterator<Item = T>, rng: &mut Rng) -> Option<T> {
    rng.choice(items.into_iter().collect::<Vec<_>>())
}

fn replaced(text: &str, place: &Range<usize>, new: &str) -> String {
    [&text[..place.start], new, &text[place.end..]].concat()
}

/// Knows the words that it may bring into a text.
pub struct Mutator(HashMap<Kind, Vec<String>>);

impl Mutator {
    pub fn new(samples: &str) -> Self {
        let mut known: HashMap<_, Vec<_>> = HashMap::new();
        for text in [samples, EXTREMES] {
            for word in words(text) {
                known.entry(word.kind).or_default().push(text[word.place].to_owned());
            }
        }
        for list in known.values_mut() {
            list.sort_unstable();
            list.dedup();
        }
        known.remove(&Kind::Value);
        Self(known)
    }

    /// Makes one change, if the text has the makings of the one that `rng` picks.
    pub fn mutate(&self, text: &str, rng: &mut Rng) -> Option<String> {
        match rng.u8(..8) {
            0 => change_line(text, rng),
            1 => graft(text, text, rng),
            _ => self.change_word(text, rng),
        }
    }

    fn change_word(&self, text: &str, rng: &mut Rng) -> Option<String> {
        let all = words(text);
        let wanted = [Kind::Number, Kind::Type, Kind::After(b'=')].get(rng.usize(..6)).copied();
        let old = pick(all.iter().filter(|word| wanted.is_none_or(|kind| word.kind == kind)), rng)?;
        let spelling = |word: &Word| &text[word.place.clone()];
        let new = match (self.0.get(&old.kind), rng.u8(..8)) {
            (Some(_), 0..=2) if old.kind == Kind::Number => {
                pick(EXTREMES.split(' ').filter(|word| word.as_bytes()[0].is_ascii_digit()), rng)?
            }
            (Some(known), 0..=5) => rng.choice(known)?,
            _ => spelling(pick(all.iter().filter(|word| word.kind == old.kind), rng)?),
        };
        let everywhere = rng.u8(..8) < if old.kind == Kind::Type { 6 } else { 1 };
        if everywhere {
            let same = all.iter().rev().filter(|word| spelling(word) == spelling(old));
            return Some(
                same.fold(text.to_owned(), |text, word| replaced(&text, &word.place, new)),
            );
        }
        let new = match (rng.u8(..12), old.kind) {
            (0, _) => String::new(),
            (1 | 2, Kind::Number) => format!("-{new}"),
            (1, _) => format!("{} {new}", spelling(old)),
            (2, Kind::Type) => format!("<{} x {new}>", rng.u8(1..=17)),
            (2, Kind::Value) => pick(["0", "-1", "undef", "null", "zeroinitializer"], rng)?.into(),
            _ => new.to_owned(),
        };
        Some(replaced(text, &old.place, &new))
    }
}

fn change_line(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let [at, other] = [rng.choice(0..lines.len())?, rng.choice(0..lines.len())?];
    match rng.u8(..4) {
        0 => drop(lines.remove(at)),
        1 => lines.swap(at, other),
        2 => lines.swap(at, at.saturating_sub(1)),
        _ => lines.insert(at, lines[other]),
    }
    Some(lines.concat())
}

/// Puts a line of `donor` into `text`. It reads values from above its new place, and its result
/// takes the place of an operand below.
pub fn graft(text: &str, donor: &str, rng: &mut Rng) -> Option<String> {
    let mut line = pick(donor.lines().filter(|line| !line.is_empty()), rng)?.to_owned();
    let at = pick(text.match_indices('\n').map(|(at, _)| at + 1), rng)?;
    let (above, mut below) = (&text[..at], text[at..].to_owned());
    let values = |text: &str| -> Vec<_> {
        words(text).into_iter().filter(|word| word.kind == Kind::Value).map(|w| w.place).collect()
    };
    let (known, results_end) = (values(above), line.find('=').unwrap_or(0));
    for place in values(&line).iter().rev() {
        let new = if place.start < results_end {
            let fresh =
                format!("{}{}", line[place.start..=place.start].replace('%', "%v"), rng.u16(..));
            if let Some(operand) = rng.choice(values(&below)) {
                below = replaced(&below, &operand, &fresh);
            }
            fresh
        } else if above.contains(&line[place.clone()]) && rng.bool() {
            continue;
        } else {
            above[rng.choice(&known)?.clone()].to_owned()
        };
        line = replaced(&line, place, &new);
    }
    Some(format!("{above}{line}\n{below}"))
}
