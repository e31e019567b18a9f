//! The table from which a personality routine learns a function's handlers: the *language-specific
//! data area*, as C++ and Rust read it.
//!
//! ```text
//!   header
//!   call sites   ranges of code, each with its handler and its first action
//!   actions      chains of selectors
//!   types        the last first, so that a positive selector counts back from their end
//!   filters      lists of types' numbers, so that a negative selector counts on from there
//! ```

use super::{ABSOLUTE, INDIRECT_32, Numbers};
use crate::Code;
use crate::ir::{Action, Personality, Symbol};

pub(crate) const SECTION: &str = ".gcc_except_table";

const OMITTED: u8 = 0xff;
const LEB128: u8 = 0x01;

pub(crate) struct Lsda<'a> {
    pub bytes: Vec<u8>,
    /// The fields that are to lead to types.
    pub types: Vec<(usize, &'a Symbol)>,
}

impl<'a> Lsda<'a> {
    /// A type's field is its address if `absolute`, else the distance to a word that holds that.
    pub fn new(code: &Code, personality: &'a Personality, absolute: bool) -> Self {
        let (encoding, field) = if absolute { (ABSOLUTE, 8) } else { (INDIRECT_32, 4) };
        let (mut actions, mut filters) = (Vec::new(), Vec::new());
        let chains = personality.actions.iter().map(|list| chain(list, &mut actions, &mut filters));
        let sites = call_sites(code, &chains.collect::<Vec<_>>());

        let mut body = vec![LEB128];
        body.unsigned(sites.len() as u32);
        body.extend(sites.iter().chain(&actions));
        let types_len = field * personality.types.len();

        // Handlers count from the start of the function.
        let mut bytes = vec![OMITTED];
        if types_len == 0 && filters.is_empty() {
            bytes.push(OMITTED);
        } else {
            bytes.push(encoding);
            bytes.unsigned((body.len() + types_len) as u32);
        }
        bytes.extend(body);
        let fields = (bytes.len()..).step_by(field).zip(personality.types.iter().rev());
        let types = fields.filter_map(|(at, ty)| Some((at, ty.as_ref()?))).collect();
        bytes.resize(bytes.len() + types_len, 0);
        bytes.extend(filters);
        Self { bytes, types }
    }
}

/// Writes a handler's actions, and gives the number by which a call site names them.
fn chain(list: &[Action], actions: &mut Vec<u8>, filters: &mut Vec<u8>) -> u32 {
    if list == [Action::Cleanup] {
        return 0;
    }
    let first = actions.len() as u32 + 1;
    for (nth, action) in list.iter().enumerate() {
        actions.signed(match action {
            Action::Catch(ty) => *ty as i32,
            Action::Cleanup => 0,
            Action::Filter(types) => {
                let selector = -1 - filters.len() as i32;
                types.iter().chain(&[0]).for_each(|&ty| filters.unsigned(ty));
                selector
            }
        });
        // The distance from this byte to the next action.
        actions.push((nth + 1 < list.len()).into());
    }
    first
}

/// An unwinder looks up the last byte of a call. It ends the program if no range holds that, so
/// the code between tried calls has ranges too, with no handler.
fn call_sites(code: &Code, first_actions: &[u32]) -> Vec<u8> {
    let (mut table, mut reached) = (Vec::new(), 0);
    let mut range = |end: u32, handler: u32, action: u32| {
        let start = std::mem::replace(&mut reached, end);
        if start < end {
            [start, end - start, handler, action].into_iter().for_each(|n| table.unsigned(n));
        }
    };
    for site in &code.call_sites {
        let handler = site.handlers[0];
        range(site.return_offset - 1, 0, 0);
        let action = handler.tag.map_or(0, |tag| first_actions[tag as usize]);
        range(site.return_offset, handler.offset, action);
    }
    range(code.text_len, 0, 0);
    table
}
