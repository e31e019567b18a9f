//! Accesses to the lanes that a mask picks.

use super::calls::Call;
use super::memory::{PLAIN, Place};
use super::operations::numeric;
use super::{Body, Parts};
use crate::ir::{Opcode, Type, Value};
use crate::read::llvm::types::Ty;
use crate::read::llvm::unsupported;
use crate::{Error, Result};
use smallvec::smallvec;

impl<'a> Body<'a, '_> {
    /// A masked load, store, gather or scatter. Before LLVM 22, an alignment followed the address.
    pub fn masked(&mut self, op: Opcode, call: &Call<'a>) -> Result<Parts> {
        let is_load = matches!(op, Opcode::MaskedLoad | Opcode::MaskedGather);
        let mut args: Vec<_> =
            call.args.iter().zip(&call.values).map(|(arg, &x)| (arg.ty, x)).collect();
        let at = usize::from(!is_load);
        let align = match args.len() {
            4 => self.known(args.remove(at + 1).1),
            _ => call.args[at].passing.align.map(u64::from),
        };
        let (address, mask, (ty, data)) = match args[..] {
            [address, mask, data] if is_load => (address, mask, data),
            [data, address, mask] => (address, mask, data),
            _ => {
                return Err(Error::invalid(
                    "a masked access takes a vector, an address and a mask",
                ));
            }
        };
        self.p.types.lanes(ty).ok_or_else(|| self.p.misfit("a vector", ty))?;
        if mask.0 != self.p.types.with_lane(ty, Ty::I1) {
            let (mask, ty) = (self.p.types.show(mask.0), self.p.types.show(ty));
            return Err(Error::invalid(format!(
                "the mask `{mask}` does not fit the vector `{ty}`"
            ))
            .help("a mask has one `i1` for each lane"));
        }
        let is_contiguous = matches!(op, Opcode::MaskedLoad | Opcode::MaskedStore);
        let pointer = Some(self.p.types.lane(address.0)).filter(|&it| self.p.types.is_pointer(it));
        let pointer = pointer.unwrap_or(Ty::PTR);
        let pointers = if is_contiguous { pointer } else { self.p.types.with_lane(ty, pointer) };
        self.p.same_type(address.0, pointers)?;
        self.p.same_type(call.result.0, if is_load { ty } else { Ty::VOID })?;
        self.check_masked_lanes(ty)?;
        let flags =
            Place::new(address.1, false).aligned_to(align.or(Some(1)), self.b.type_of(data)).flags;
        let (address, mask, mut parts) = (address.1, mask.1, Parts::new());
        match op {
            Opcode::MaskedLoad => parts.push(self.b.masked_load(flags, address, 0, mask, data)),
            Opcode::MaskedGather => parts.push(self.b.masked_gather(flags, address, 0, mask, data)),
            Opcode::MaskedStore => self.b.masked_store(flags, data, address, 0, mask),
            _ => self.b.masked_scatter(flags, data, address, 0, mask),
        }
        Ok(parts)
    }

    /// Refuses lanes that are packed in memory, and so have no addresses.
    pub fn check_masked_lanes(&self, ty: Ty) -> Result<()> {
        if self.lane_bits(ty) == numeric(self.p.types.ir(ty)?).lane_bits() {
            return Ok(());
        }
        Err(unsupported(format_args!("a masked access to `{}`", self.p.types.show(ty))))
    }

    /// The active lanes of `data` go to, or come from, consecutive places at `address`.
    pub fn packed_access(
        &mut self,
        is_load: bool,
        address: Value,
        mask: Value,
        data: Value,
    ) -> Result<Parts> {
        let (ty, mut next) = (self.b.type_of(data), address);
        let addresses = self.each_lane(
            "a compressed access",
            &[mask],
            &[ty.with_lane(Type::I64)],
            |this, active| {
                let step = this.b.uextend(Type::I64, active[0]);
                let step = this.b.imul(step, i64::from(ty.lane().bytes()));
                let after = this.b.iadd(next, step);
                Ok(smallvec![std::mem::replace(&mut next, after)])
            },
        )?[0];
        if is_load {
            return Ok(smallvec![self.b.masked_gather(PLAIN, addresses, 0, mask, data)]);
        }
        self.b.masked_scatter(PLAIN, data, addresses, 0, mask);
        Ok(Parts::new())
    }
}
