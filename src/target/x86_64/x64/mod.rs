//! The instructions of `meta/x86_64/`: their constructors, encoder, decoder and printer.
//!
//! Every real instruction keeps each kind of operand in the same argument:
//!
//! | Argument | Holds |
//! |---|---|
//! | 0 | ModRM's `reg`. |
//! | 1, 2, 3 | ModRM's other register; or an address's base, index and displacement. A label is in 3. |
//! | 4 | The *form*: which member of the row's family, its size, and the index's scale. |
//! | 5 | A number, a condition, or a register that has no other place. |
//! | 6 | VEX's register, or the old value of a register that is overwritten. |
//!
//! A register that is always the same takes any argument that is left.

mod decode;
mod encode;
mod operands;
mod print;
#[cfg(feature = "internals")]
mod samples;
mod terms;

pub(crate) use decode::decode;
pub(crate) use encode::{aimed, encode, len};
pub(crate) use operands::*;
#[cfg(feature = "internals")]
pub(crate) use samples::samples;
pub(crate) use table::*;

use crate::machine::Inst;
use crate::machine::table::Row;

#[allow(unused, clippy::all)]
mod table {
    use super::*;
    use crate::machine::table::*;
    include!(concat!(env!("OUT_DIR"), "/x86_64_table.rs"));
}

pub(crate) const REG: usize = 0;
pub(crate) const BASE: usize = 1;
const INDEX: usize = 2;
pub(crate) const DISP: usize = 3;
const FORM: usize = 4;
const EXTRA: usize = 5;
pub(crate) const CC: usize = EXTRA;
const LAST: usize = 6;

/// What the real rows have in common. Their `Shape` stands in for the fields of a word.
const VARIABLE_LENGTH: Row = Row {
    name: "",
    bytes: 1,
    bits: 0,
    fixed: 0,
    fields: &[],
    syntax: &[],
    encode: |_| None,
    shorten: None,
    registers: 0,
    defs: 0,
    early: 0,
    floats: 0,
    vectors: 0,
    label: None,
    constraints: &[],
    sets_flags: false,
    constant: false,
    #[cfg(feature = "internals")]
    lengthen: None,
};

/// How a row's operands are encoded and printed.
#[derive(Clone, Copy)]
struct Shape {
    /// Four for each member of the family: one for each size that it has.
    members: &'static [Option<&'static Encoding>],
    vex: bool,
    /// Whether the mnemonic is SSE's, and takes a `v`.
    prefixes_v: bool,
    place: Place,
    /// The argument that VEX's `vvvv` holds.
    vvvv: Option<u8>,
    /// The argument that must equal the last.
    tied: Option<u8>,
    conditional: bool,
    ending: Ending,
    /// In AT&T's order.
    shown: &'static [Shown],
}

/// Where argument 1 goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Nowhere,
    Opcode,
    Register,
    Memory,
}

/// What follows the ModRM byte and any address.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    None,
    Byte,
    Word,
    /// A signed number of the operand size, up to 32 bits.
    Sized,
    /// Arguments 3 and 5, as the halves of 64 bits.
    Quad,
    Register,
    Label,
}

enum Shown {
    Reg,
    Rm,
    /// An argument, and its width at the sizes below 64 bits and at that.
    Register(usize, [Width; 2]),
    Fixed(&'static str),
    Number,
}

/// One instruction at one size.
#[derive(Clone, Copy)]
struct Encoding {
    /// With `*` last if the operand is an address to go to.
    mnemonic: &'static str,
    /// Whether it has the prefix for 16 bits.
    word: bool,
    lock: bool,
    /// As VEX numbers them: none, 66, F3, F2; and none, 0F, 0F38, 0F3A.
    prefix: u8,
    map: u8,
    w: bool,
    opcode: u8,
    digit: Option<u8>,
    tail: Option<u8>,
    reg: Width,
    rm: Width,
    /// Whether it exists without VEX; and for up to 128 bits, and for 256.
    sse: bool,
    lengths: [bool; 2],
    /// The opcode that needs no ModRM byte to name `rax`.
    accumulator: Option<u8>,
    shortcut: Shortcut,
}

/// Another encoding of the same instruction. `meta/x86_64/notation.rs` says when each is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shortcut {
    None,
    Byte(u8),
    One(u8),
    Near(u8),
    Reverse(u8),
    Commutes,
    Symmetric,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    B,
    W,
    L,
    Q,
    X,
    /// As `X`, or a ymm register if the vector is long.
    V,
}

/// A form's low bits are an index into `Shape::members`.
const MEMBER_BITS: i32 = 0x3ff;
const LONG_BIT: i32 = 0x400;
const SCALE_SHIFT: i32 = 11;

#[inline]
fn form(member: i32, size: Size) -> i32 {
    member << 2 | size.0
}

/// How a real instruction is encoded, if its member has that size and length.
#[inline]
fn look_up(inst: &Inst) -> Option<(&'static Shape, &'static Encoding)> {
    let shape = SHAPES.get(usize::from(inst.op.checked_sub(FIRST_REAL)?))?;
    let encoding = (*shape.members.get((inst.args[FORM] & MEMBER_BITS) as usize)?)?;
    let long = is_long(inst);
    let exists =
        if shape.vex { encoding.lengths[usize::from(long)] } else { encoding.sse && !long };
    exists.then_some((shape, encoding))
}

/// Whether an instruction works on 256 bits.
#[inline]
fn is_long(inst: &Inst) -> bool {
    inst.args[FORM] & LONG_BIT != 0
}

/// Log2 of the bytes of a real instruction's operands, or of their lanes.
#[inline]
pub(crate) fn log2_size(inst: &Inst) -> i32 {
    inst.args[FORM] & 3
}

/// The bytes of an `Ending::Sized`.
#[inline]
fn number_bytes(inst: &Inst) -> usize {
    1 << (inst.args[FORM] & 3).min(2)
}

/// Whether a row is a real instruction with an address in `BASE` and `DISP`.
#[inline]
pub(crate) fn has_memory(op: u16) -> bool {
    let shape = SHAPES.get(usize::from(op.wrapping_sub(FIRST_REAL)));
    shape.is_some_and(|shape| shape.place == Place::Memory)
}

/// Every real instruction that exists, with no operands.
fn every_form() -> impl Iterator<Item = (Inst, &'static Shape, &'static Encoding)> {
    let forms = |(op, shape): (u16, &Shape)| {
        let forms = (0..shape.members.len() as i32).flat_map(|form| [form, form | LONG_BIT]);
        forms.map(move |form| Inst::new(op, [NONE, NONE, NONE, 0, form]))
    };
    let insts = (FIRST_REAL..).zip(&SHAPES).flat_map(forms);
    insts.filter_map(|inst| look_up(&inst).map(|(shape, encoding)| (inst, shape, encoding)))
}
