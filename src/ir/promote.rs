//! Turns slots whose address goes nowhere into variables, so that unoptimised IR gets good code.
//!
//! A slot that is always accessed in the same way is one variable. A small one that is not is cut
//! wherever an access starts or ends, and each piece is a variable: an access that spans several
//! shifts them together or apart.

use super::{Builder, Clause, Function, MemFlags, Node, Opcode, StackSlot, Type, Value, Variable};

/// A slot can be cut at each of so many bytes.
const MAX_CUT: i64 = 127;

/// A load or store of a slot that only moves a value: it is neither volatile nor big-endian.
#[derive(Clone, Copy, PartialEq)]
struct Access {
    slot: usize,
    offset: i64,
    ty: Type,
}

impl Access {
    fn of(func: &Function, node: &Node) -> Option<Self> {
        let (address, ty) = match node.op {
            Opcode::Load => (func.node(node.args[0]), node.ty),
            Opcode::Store => (func.node(node.args[1]), func.ty(node.args[0])),
            _ => return None,
        };
        let offset = i64::from(address.get::<i32>()) + i64::from(node.get::<i32>());
        let (slot, flags) = (address.get::<StackSlot>().index(), node.get::<MemFlags>());
        let is_plain = !flags.is_volatile() && !flags.is_big_endian();
        (address.op == Opcode::StackAddr && is_plain).then_some(Self { slot, offset, ty })
    }

    fn end(self) -> i64 {
        self.offset + i64::from(self.ty.bytes())
    }
}

#[derive(Clone, Default)]
struct Slot {
    is_promoted: bool,
    first: Option<Access>,
    /// Whether any access differs from the first.
    varies: bool,
    /// Whether every access is one that can be made of pieces.
    can_cut: bool,
    /// Bit `n` is set if a piece starts or ends at the byte `n`.
    cuts: u128,
    /// Where its variables start.
    pieces: usize,
}

impl Slot {
    fn note(&mut self, access: Access, size: u32) {
        self.is_promoted &= access.offset >= 0 && access.end() <= size.into();
        self.varies |= *self.first.get_or_insert(access) != access;
        let ty = access.ty;
        self.can_cut &= (0..=MAX_CUT).contains(&access.offset)
            && access.end() <= MAX_CUT
            && !ty.is_scalable()
            && ty.bytes().is_power_of_two()
            && ty.bytes() <= 16;
        if self.can_cut {
            self.cuts |= 1 << access.offset | 1 << access.end();
        }
    }

    /// Cuts further, until every piece has the size of an integer.
    fn finish_cuts(&mut self) {
        let mut at = self.cuts.trailing_zeros();
        while let Some(rest @ 1..) = self.cuts.checked_shr(at + 1) {
            at += 1 << (rest.trailing_zeros() + 1).min(16).ilog2();
            self.cuts |= 1 << at;
        }
    }

    /// The pieces of an access: each one's place among the variables, its offset in the access, and
    /// its size.
    fn pieces(&self, access: Access) -> impl Iterator<Item = (usize, u32, u32)> + use<> {
        let (len, mut at) = (access.ty.bytes(), 0);
        let cuts = if self.varies { self.cuts >> access.offset } else { 0 };
        let before = if self.varies { self.cuts.count_ones() - cuts.count_ones() } else { 0 };
        (self.pieces + before as usize..).map_while(move |index| {
            (at < len).then(|| {
                let size = if cuts == 0 { len } else { (cuts >> (at + 1)).trailing_zeros() + 1 };
                at += size;
                (index, at - size, size)
            })
        })
    }
}

/// Promotes those of `candidates` that it can, and leaves the rest there. The values in `escaped`
/// count as having uses of any kind.
pub(crate) fn promote(b: &mut Builder, candidates: &mut Vec<StackSlot>, escaped: &[Value]) {
    if candidates.is_empty() {
        return;
    }
    let mut slots = survey(&b.func, candidates, escaped);
    let (before, mut count) = (candidates.len(), 0);
    candidates.retain(|slot| !slots[slot.index()].is_promoted);
    if candidates.len() == before {
        return;
    }
    for slot in slots.iter_mut().filter(|slot| slot.is_promoted) {
        slot.pieces = count;
        if slot.varies {
            slot.finish_cuts();
        }
        count += if slot.varies { slot.cuts.count_ones() as usize } else { 1 };
    }
    Rewriter { b, slots, variables: vec![None; count] }.run();
}

fn survey(func: &Function, candidates: &[StackSlot], escaped: &[Value]) -> Vec<Slot> {
    let mut slots = vec![Slot::default(); func.slots.len()];
    for slot in candidates {
        slots[slot.index()] = Slot { is_promoted: true, can_cut: true, ..Slot::default() };
    }
    let escape = |slots: &mut [Slot], values: &[Value]| {
        for node in
            values.iter().map(|&value| func.node(value)).filter(|node| node.op == Opcode::StackAddr)
        {
            slots[node.get::<StackSlot>().index()].is_promoted = false;
        }
    };
    escape(&mut slots, escaped);
    seen_by_runtime(func).for_each(|slot| slots[slot.index()].is_promoted = false);
    func.edges.iter().for_each(|edge| escape(&mut slots, func.values(edge.args)));
    for node in &func.nodes {
        let mut operands = node.args();
        if let Some(access) = Access::of(func, node) {
            slots[access.slot].note(access, func.slots[access.slot].size);
            operands = &operands[..operands.len() - 1];
        }
        escape(&mut slots, operands);
        escape(&mut slots, func.listed(node));
    }
    slots.iter_mut().for_each(|slot| slot.is_promoted &= !slot.varies || slot.can_cut);
    slots
}

/// The slots that a runtime finds through the function's tables: roots, and handlers' contexts.
fn seen_by_runtime(func: &Function) -> impl Iterator<Item = StackSlot> {
    let roots = func.sites.iter().flat_map(|site| &site.roots);
    let contexts = func.catches.iter().flatten().filter_map(|clause| match *clause {
        Clause::Context(slot) => Some(slot),
        Clause::Tag(_) | Clause::Default => None,
    });
    roots.flat_map(|root| [root.base.0, root.pointer.0]).chain(contexts)
}

struct Rewriter<'b> {
    b: &'b mut Builder,
    slots: Vec<Slot>,
    /// For each piece, once it has been met.
    variables: Vec<Option<(Variable, Type)>>,
}

impl Rewriter<'_> {
    /// Empties each block and fills it again.
    fn run(&mut self) {
        let mut insts = Vec::new();
        for block in self.b.func.block_ids() {
            insts.clear();
            insts.extend_from_slice(self.b.func.insts(block));
            let data = &mut self.b.func.blocks[block.index()];
            let terminator = std::mem::take(&mut data.terminator);
            data.insts.list.len = 0;
            self.b.switch_to(block);
            for &inst in &insts {
                if !self.rewrite(inst) {
                    self.b.func.place(block, inst);
                }
            }
            self.b.func.blocks[block.index()].terminator = terminator;
        }
    }

    /// Says whether the instruction has been done away with.
    fn rewrite(&mut self, inst: Value) -> bool {
        let node = *self.b.func.node(inst);
        if node.op == Opcode::StackAddr {
            return self.slots[node.get::<StackSlot>().index()].is_promoted;
        }
        let Some(access) =
            Access::of(&self.b.func, &node).filter(|it| self.slots[it.slot].is_promoted)
        else {
            return false;
        };
        self.b.position = self.b.func.positions[inst.index()];
        if node.op == Opcode::Load {
            let value = self.read(access);
            self.b.replace(inst, value);
        } else {
            self.write(access, node.args[0]);
        }
        true
    }

    /// A piece takes the type of the first access to it, unless that is to more than the piece.
    fn variable(&mut self, index: usize, size: u32, access: Access) -> (Variable, Type) {
        *self.variables[index].get_or_insert_with(|| {
            let ty = if size == access.ty.bytes() { access.ty } else { Type::int_of_bytes(size) };
            (self.b.variable(ty), ty)
        })
    }

    fn as_type(&mut self, x: Value, ty: Type) -> Value {
        if self.b.type_of(x) == ty { x } else { self.b.bitcast(ty, x) }
    }

    fn read(&mut self, access: Access) -> Value {
        let mut whole = None;
        for (index, at, size) in self.slots[access.slot].pieces(access) {
            let (variable, _) = self.variable(index, size, access);
            let mut piece = self.b.get(variable);
            if size < access.ty.bytes() {
                piece = self.as_type(piece, Type::int_of_bytes(size));
                piece = self.b.uextend(Type::int_of_bytes(access.ty.bytes()), piece);
                piece = self.b.ishl(piece, i64::from(8 * at));
            }
            whole = Some(whole.map_or(piece, |whole| self.b.bor(whole, piece)));
        }
        self.as_type(whole.unwrap_or_default(), access.ty)
    }

    fn write(&mut self, access: Access, value: Value) {
        for (index, at, size) in self.slots[access.slot].pieces(access) {
            let ((variable, ty), mut piece) = (self.variable(index, size, access), value);
            if size < access.ty.bytes() {
                piece = self.as_type(piece, Type::int_of_bytes(access.ty.bytes()));
                piece = self.b.ushr(piece, i64::from(8 * at));
                piece = self.b.ireduce(Type::int_of_bytes(size), piece);
            }
            let piece = self.as_type(piece, ty);
            self.b.set(variable, piece);
        }
    }
}
