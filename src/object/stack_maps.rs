//! The `.llvm_stackmaps` section, version 3, as a list of fields for any output to write.

use super::layout::{Layout, Placed};
use crate::{Location, SiteKind, StackMap};
use rustc_hash::FxHashMap;

pub(super) const SECTION: &str = ".llvm_stackmaps";
/// The local symbol that LLVM puts at the start of the section.
pub(super) const SYMBOL: &str = "__LLVM_StackMaps";

pub(super) enum Field {
    /// A little-endian integer and its size in bytes.
    Int(i64, usize),
    /// The 64-bit address of a function of the layout.
    Address(usize),
}

/// Fields that belong together, and what they mean.
pub(super) struct Row {
    pub fields: Vec<Field>,
    pub meaning: Meaning,
}

pub(super) enum Meaning {
    Fixed(&'static str),
    Location(Location),
}

/// The section's contents: nothing if no function has a stack map.
pub(super) fn rows(layout: &Layout) -> Vec<Row> {
    let has_maps = |(_, function): &(usize, &Placed)| !function.code.stack_maps.is_empty();
    let functions: Vec<_> = layout.functions.iter().enumerate().filter(has_maps).collect();
    if functions.is_empty() {
        return Vec::new();
    }
    let maps = || functions.iter().flat_map(|(_, function)| &function.code.stack_maps);
    let mut records = Records::default();
    maps().for_each(|map| records.add(map));

    let counts = [functions.len(), records.constants.len(), maps().count()];
    let mut rows = vec![
        row([(3, 1), (0, 1), (0, 2)], "version"),
        row(counts.map(|count| (count as i64, 4)), "functions, constants, records"),
    ];
    for &(index, Placed { code, .. }) in &functions {
        let size = code.frame().and_then(|frame| frame.size).map_or(-1, i64::from);
        let sizes = [(size, 8), (code.stack_maps.len() as i64, 8)];
        let mut function = row(sizes, "function, stack size, records");
        function.fields.insert(0, Field::Address(index));
        rows.push(function);
    }
    rows.extend(records.constants.iter().map(|&value| row([(value, 8)], "constant")));
    rows.extend(records.rows);
    rows
}

fn row<const N: usize>(fields: [(i64, usize); N], meaning: &'static str) -> Row {
    let fields = fields.into_iter().map(|(value, size)| Field::Int(value, size)).collect();
    Row { fields, meaning: Meaning::Fixed(meaning) }
}

#[derive(Default)]
struct Records {
    rows: Vec<Row>,
    /// Those too wide for a location, each once.
    constants: Vec<i64>,
    constant_indices: FxHashMap<i64, i32>,
}

impl Records {
    fn add(&mut self, map: &StackMap) {
        // A statepoint's record starts by saying how many of its locations are not roots.
        let counts = [map.llvm[0], map.llvm[1], map.locations.len() as u32];
        let counts = counts.into_iter().filter(|_| map.kind == SiteKind::Statepoint);
        let roots = map.roots.iter().flat_map(|root| [root.base, root.pointer]);
        let locations = counts
            .map(|count| Location::Constant(count.into()))
            .chain(map.locations.iter().copied())
            .chain(roots);
        let count = locations.clone().count() as i64;
        let header = [(map.id as i64, 8), (map.offset.into(), 4), (0, 2), (count, 2)];
        self.rows.push(row(header, "record: id, offset, flags, locations"));
        for location in locations {
            let (kind, size, register, offset) = self.encode(location);
            let fields = [(kind, 2), (size.into(), 2), (register.into(), 4), (offset.into(), 4)];
            self.rows.push(Row { meaning: Meaning::Location(location), ..row(fields, "") });
        }
        // A location takes twelve bytes, and what follows is aligned to eight.
        if count % 2 == 1 {
            self.rows.push(row([(0, 4)], "padding"));
        }
        self.rows.push(row([(0, 2), (map.live_outs.len() as i64, 2)], "live-outs"));
        for live in &map.live_outs {
            let fields = [(live.register.into(), 2), (0, 1), (live.size.into(), 1)];
            self.rows.push(row(fields, "register, size"));
        }
        if map.live_outs.len().is_multiple_of(2) {
            self.rows.push(row([(0, 4)], "padding"));
        }
    }

    /// The kind, size, register and offset.
    fn encode(&mut self, location: Location) -> (i64, u16, u16, i32) {
        match location {
            Location::Register { register, size } => (1, size, register, 0),
            Location::Direct { base, offset } => (2, 8, base, offset),
            Location::Indirect { base, offset, size } => (3, size, base, offset),
            Location::Constant(value) => match i32::try_from(value) {
                Ok(small) => (4, 8, 0, small),
                Err(_) => (5, 8, 0, self.constant(value)),
            },
        }
    }

    fn constant(&mut self, value: i64) -> i32 {
        *self.constant_indices.entry(value).or_insert_with(|| {
            self.constants.push(value);
            self.constants.len() as i32 - 1
        })
    }
}
