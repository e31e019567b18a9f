//! Atomic accesses and fences. The IR's work on integers, so floats go as their bits.

use super::memory::{PLAIN, Place};
use super::{Body, Typed, nothing, single};
use crate::ir::{AtomicOp, IntCC, MemFlags, Opcode, Ordering, Scope, Space, Type, Value};
use crate::read::llvm::types::{Shape, Ty, container};
use crate::read::llvm::unsupported;
use crate::{Error, Result};
use smallvec::smallvec;

/// What `atomicrmw` does. All but the first kind need a loop.
#[derive(Clone, Copy)]
enum Update {
    Native(AtomicOp),
    Float(Opcode),
    IncrementWrapping,
    DecrementWrapping,
    SubtractIfEnough,
    SubtractSaturating,
}

fn update(word: &str) -> Option<Update> {
    Some(match word {
        "min" => Update::Native(AtomicOp::Smin),
        "max" => Update::Native(AtomicOp::Smax),
        "fadd" => Update::Float(Opcode::Fadd),
        "fsub" => Update::Float(Opcode::Fsub),
        "fmin" | "fminimumnum" => Update::Float(Opcode::FminNum),
        "fmax" | "fmaximumnum" => Update::Float(Opcode::FmaxNum),
        "fminimum" => Update::Float(Opcode::Fmin),
        "fmaximum" => Update::Float(Opcode::Fmax),
        "uinc_wrap" => Update::IncrementWrapping,
        "udec_wrap" => Update::DecrementWrapping,
        "usub_cond" => Update::SubtractIfEnough,
        "usub_sat" => Update::SubtractSaturating,
        _ => Update::Native(AtomicOp::from_name(word)?),
    })
}

fn ordering(word: &str) -> Option<Ordering> {
    match word {
        "unordered" | "monotonic" => Some(Ordering::Relaxed),
        "acquire" | "release" | "acq_rel" => Some(Ordering::AcquireRelease),
        "seq_cst" => Some(Ordering::Sequential),
        _ => None,
    }
}

impl<'a> Body<'a, '_> {
    /// Takes a scope if one is next, and gives its name.
    fn eat_scope(&mut self) -> Result<&'a str> {
        if !self.p.text.eat_word("syncscope") {
            return Ok("");
        }
        self.p.text.expect(b'(')?;
        let scope = self.p.text.raw_string()?;
        self.p.text.expect(b')').map(|()| scope)
    }

    /// Reads what follows the operands of an atomic access to a `ty`. Gives its flags, and the
    /// integer that it moves.
    fn atomic_clauses(&mut self, ty: Ty, place: Place) -> Result<(MemFlags, Type)> {
        let scope = self.eat_scope()?;
        let scope = self.scope_named(scope)?;
        let first = self.p.text.keyword("an ordering such as `seq_cst`", ordering)?;
        // `cmpxchg` has another for when it fails, which may be the stronger.
        let orderings = [first, self.p.text.eat_with(ordering).unwrap_or(first)];
        let flags = match orderings {
            _ if orderings.contains(&Ordering::Sequential) => place.flags,
            [Ordering::Relaxed, Ordering::Relaxed] => place.flags.relaxed(),
            _ => place.flags.acq_rel(),
        };
        let (ir, bits) = (self.p.types.ir(ty)?, self.p.types.bits(ty));
        if ir.is_scalable()
            || ir.is_mask()
            || bits != u64::from(ir.bits())
            || !bits.is_power_of_two()
            || bits > 128
        {
            let ty = self.p.types.show(ty);
            return Err(Error::invalid(format!(
                "an atomic has 8, 16, 32, 64 or 128 bits, unlike `{ty}`"
            )));
        }
        if self.eat_alignment()?.is_some_and(|align| align < bits / 8) {
            return Err(unsupported("an atomic access that is aligned to less than its size"));
        }
        Ok((flags.aligned().in_scope(scope), container(bits as u32)))
    }

    pub fn atomic_load(&mut self, ty: Ty, place: Place) -> Result<Value> {
        let (flags, int) = self.atomic_clauses(ty, place)?;
        let bits = self.b.atomic_load(int, flags, place.address);
        Ok(self.as_type(bits, self.p.types.ir(ty)?))
    }

    pub fn atomic_store(&mut self, ty: Ty, x: Value, place: Place) -> Result<()> {
        let (flags, int) = self.atomic_clauses(ty, place)?;
        let bits = self.as_type(x, int);
        self.b.atomic_store(flags, bits, place.address);
        Ok(())
    }

    pub fn fence(&mut self) -> Result<Typed> {
        let (scope, word) = (self.eat_scope()?, self.p.text.peek_word());
        self.p.text.keyword("an ordering such as `seq_cst`", ordering)?;
        if scope == "singlethread" {
            self.b.sequence_point()
        } else if self.b.func.is_kernel() {
            let scope = self.scope_named(scope)?;
            self.kernel_fence(scope, word)
        } else {
            self.b.fence()
        }
        Ok(nothing())
    }

    pub fn compare_exchange(&mut self) -> Result<Typed> {
        self.p.text.eat_word("weak");
        let is_volatile = self.p.text.eat_word("volatile");
        let place = self.place(is_volatile)?;
        self.p.text.expect(b',')?;
        let (ty, expected) = self.typed_single()?;
        self.p.text.expect(b',')?;
        let new = self.single_of(ty)?;
        let (flags, int) = self.atomic_clauses(ty, place)?;
        if self.b.type_of(new) != int {
            return Err(self.p.misfit("an integer or a pointer", ty));
        }
        let old = self.b.atomic_cas(flags, place.address, expected, new);
        let stored = self.b.icmp(IntCC::Eq, old, expected);
        let pair = Shape::Struct { fields: smallvec![ty, Ty::I1], packed: false };
        Ok((self.p.types.intern(pair), smallvec![old, stored]))
    }

    pub fn read_modify_write(&mut self) -> Result<Typed> {
        let is_volatile = self.p.text.eat_word("volatile");
        let update = self.p.text.keyword("an operation such as `add`", update)?;
        let place = self.place(is_volatile)?;
        self.p.text.expect(b',')?;
        let (ty, x) = self.typed_single()?;
        let (flags, int) = self.atomic_clauses(ty, place)?;
        match update {
            Update::Native(AtomicOp::Xchg) => {}
            Update::Float(_) => self.p.check_float(ty)?,
            _ => self.p.check_integer(ty)?,
        }
        let is_kernel = self.b.func.is_kernel();
        let old = match update {
            // Beyond its own memory, a GPU can only compare and swap.
            Update::Float(Opcode::Fadd)
                if is_kernel
                    && matches!(self.b.type_of(x), Type::F32 | Type::F64)
                    && (flags.scope() != Scope::System || flags.space() == Some(Space::Local)) =>
            {
                self.b.atomic_fadd(flags, place.address, x)
            }
            Update::Native(op) if !is_kernel || op != AtomicOp::Nand => {
                let bits = self.as_type(x, int);
                self.b.atomic_rmw(flags, op, place.address, bits)
            }
            _ => self.update_loop(update, Place { flags, ..place }, int, x),
        };
        Ok(single(ty, self.as_type(old, self.b.type_of(x))))
    }

    /// Tries to swap in the updated value until nothing has come between. Gives the old bits.
    fn update_loop(&mut self, update: Update, place: Place, int: Type, x: Value) -> Value {
        let (again, done) = (self.b.block(), self.b.block());
        let flags = PLAIN.aligned().relaxed().in_scope(place.flags.scope());
        let flags = place.flags.space().map_or(flags, |space| flags.in_space(space));
        let guess = self.b.atomic_load(int, flags, place.address);
        self.b.jump(again, &[guess]);
        self.b.switch_to(again);
        let bits = self.b.block_param(again, int);
        let old = self.as_type(bits, self.b.type_of(x));
        let new = self.updated(update, old, x);
        let new = self.as_type(new, int);
        let found = self.b.atomic_cas(place.flags, place.address, bits, new);
        let stored = self.b.icmp(IntCC::Eq, found, bits);
        self.b.brif(stored, done, &[], again, &[found]);
        self.b.switch_to(done);
        found
    }

    fn updated(&mut self, update: Update, old: Value, x: Value) -> Value {
        let (is_below, then, otherwise) = match update {
            Update::Float(op) => return self.uniform(op, &[old, x]),
            Update::Native(_) => {
                let both = self.b.band(old, x);
                return self.b.bnot(both);
            }
            Update::IncrementWrapping => (old, self.b.iadd(old, 1), self.like(x, 0)),
            Update::DecrementWrapping => {
                let less = self.b.isub(old, 1);
                (less, less, x)
            }
            Update::SubtractSaturating => (old, self.like(x, 0), self.b.isub(old, x)),
            _ => (old, old, self.b.isub(old, x)),
        };
        let is_below = self.b.icmp(IntCC::Ult, is_below, x);
        self.b.select(is_below, then, otherwise)
    }
}
