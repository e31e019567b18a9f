//! Signatures, and the ways into and out of a function.

use super::memory::Pointer;
use super::{Generator, any_type};
use crate::families::Platform;
use eyot::ir::CallConv::{self, AppleAarch64, Fast, SystemV, Tail};
use eyot::ir::{FuncRef, Param, Root, Signature, Type, Value};
use fastrand::Rng;

/// What `va_arg` can take.
const EXTRA_TYPES: [Type; 5] = [Type::I32, Type::I64, Type::I128, Type::F64, Type::F128];

/// Enough for a call on any target.
const PATCHPOINT_BYTES: u32 = 32;

/// What a caller knows of a function.
#[derive(Clone)]
pub struct Facts {
    pub name: String,
    pub signature: Signature,
    /// How many of the first parameters are addresses.
    pub addresses: usize,
    /// What the first of those points to, unless the function is a kernel.
    pub pointer: Option<Pointer>,
    /// The arguments that it reads with `va_arg`.
    pub extras: Vec<Type>,
    /// Roughly how many statements it runs.
    pub cost: usize,
}

impl Facts {
    /// Only a function that `may_be_called` by another takes more than numbers.
    pub fn any(
        name: &str,
        favourite: Type,
        may_be_called: bool,
        callees: &[Self],
        platform: Platform,
        rng: &mut Rng,
    ) -> Self {
        let conv = [SystemV, Fast, AppleAarch64, Tail, Tail][rng.usize(..5)];
        let pointer = (may_be_called && rng.u8(..4) == 0).then(|| Pointer::any(conv, rng));
        let list = |usual: usize, most: usize, rng: &mut Rng| -> Vec<Param> {
            let count = if rng.u8(..4) == 0 { rng.usize(..=most) } else { usual };
            let ty = |rng: &mut Rng| if rng.bool() { favourite } else { any_type(platform, rng) };
            (0..count).map(|_| param(ty(rng), conv, rng)).collect()
        };
        let params: Vec<_> =
            pointer.map(Pointer::param).into_iter().chain(list(3, 24, rng)).collect();
        let mut results = list(rng.usize(..3), 10, rng);
        results.insert(rng.usize(..=results.len()), Type::I64.into());
        // A tail call needs the same results on both sides.
        if let Some(last) = callees.last().filter(|last| last.signature.call_conv() == conv) {
            results = last.signature.results().to_vec();
        }
        let (fixed, mut extras) = (params.len(), Vec::new());
        let mut signature = Signature::from_params(params, results).with_call_conv(conv);
        if may_be_called && conv != Tail && rng.u8(..6) == 0 {
            extras.extend((0..rng.usize(1..14)).map(|_| EXTRA_TYPES[rng.usize(..5)]));
            signature = signature.variadic(fixed);
        }
        let addresses = pointer.iter().len();
        Self { name: name.to_owned(), signature, addresses, pointer, extras, cost: 1 }
    }

    /// Whether a run line can call it.
    pub fn takes_only_numbers(&self) -> bool {
        self.addresses == 0 && self.extras.is_empty()
    }

    /// The signature as a call spells it, with any extra arguments.
    fn called_as(&self) -> Signature {
        let own = &self.signature;
        if self.extras.is_empty() {
            return own.clone();
        }
        let params = own.params().iter().copied().chain(self.extras.iter().map(|&ty| ty.into()));
        Signature::from_params(params, own.results().to_vec())
            .with_call_conv(own.call_conv())
            .variadic(own.params().len())
    }
}

fn param(ty: Type, conv: CallConv, rng: &mut Rng) -> Param {
    match (Param::new(ty), rng.u8(..4)) {
        // That convention refuses one on the stack.
        _ if ty == Type::F16 && conv == AppleAarch64 => Param::new(Type::F32),
        (param, 0) if ty.is_int() && ty.bits() < 64 => param.zero_extended(),
        (param, 1) if ty.is_int() && ty.bits() < 64 => param.sign_extended(),
        (param, _) => param,
    }
}

impl Generator<'_> {
    /// Takes in the arguments that are not plain parameters.
    pub fn receive(&mut self) {
        self.areas.extend(self.facts.pointer.map(|pointer| pointer.area(self.b.param(0))));
        if self.facts.extras.is_empty() {
            return;
        }
        let new_list = |this: &mut Self| {
            let slot = this.b.stack_slot(32, 8);
            this.b.stack_addr(slot, 0)
        };
        let mut list = new_list(self);
        self.b.va_start(list);
        for ty in self.facts.extras.clone() {
            if self.chance(15) {
                let copy = new_list(self);
                self.b.va_copy(copy, list);
                // The copy must not follow the original.
                self.b.va_arg(ty, list);
                list = copy;
            }
            let value = self.b.va_arg(ty, list);
            self.exact.insert(value);
            self.keep(value);
        }
    }

    /// The function's own parameter of type `ty`, read again.
    pub fn reloaded_param(&mut self, ty: Type) -> Option<Value> {
        let numbers = self.facts.signature.params().iter().enumerate().skip(self.facts.addresses);
        let fitting: Vec<_> = numbers.filter(|(_, param)| param.ty() == ty).collect();
        let (index, _) = self.rng.choice(fitting)?;
        Some(self.b.load_param(ty, index as u32))
    }

    /// Values for a call or a return.
    pub fn values_for(&mut self, params: &[Param]) -> Vec<Value> {
        let value = |param: &Param| {
            let depth = self.rng.u32(..4).saturating_sub(1);
            let value = self.expression(param.ty(), depth.min(16 / params.len() as u32));
            self.settle(value)
        };
        params.iter().map(value).collect()
    }

    pub fn call(&mut self) {
        let Some(callee) = self.rng.choice(self.callees) else { return };
        if !self.can_afford(callee.cost) {
            return;
        }
        let signature = callee.called_as();
        let mut args = self.values_for(signature.params());
        if let Some(pointer) = callee.pointer {
            let Some(address) = self.lend(pointer) else { return };
            args[0] = address;
        }
        self.facts.cost += self.repeats * callee.cost;
        let target = self.b.callee(&callee.name, signature.clone());
        let results = match self.rng.u8(..20) {
            0..=6 => return self.try_call(target, &signature, &args),
            7..=9 => {
                let (signature, address) = (self.b.signature(signature), self.b.func_addr(target));
                self.b.call_indirect(signature, address, &args).to_vec()
            }
            10..=12 => self.recording_call(target, signature.call_conv(), &args),
            _ => self.b.call(target, &args).to_vec(),
        };
        self.exact.extend(&results);
        results.into_iter().for_each(|result| self.keep(result));
    }

    /// A patchpoint or a statepoint. No collector runs, so each root comes back as it was.
    fn recording_call(&mut self, target: FuncRef, conv: CallConv, args: &[Value]) -> Vec<Value> {
        let (id, values) = (self.rng.u64(..), self.recorded());
        if conv != Tail && self.chance(50) {
            return self.b.patchpoint(id, PATCHPOINT_BYTES, target, args, &values).to_vec();
        }
        let roots: Vec<Root> = (0..self.rng.u8(..4)).map(|_| self.leaf(Type::I64).into()).collect();
        let (results, roots) = self.b.statepoint(id, target, args, &values, &roots);
        [&results[..], &roots[..]].concat()
    }

    /// Ends the block with a return or a tail call.
    pub fn leave(&mut self) {
        self.observe_areas();
        if let Some(output) = self.output {
            return self.leave_kernel(output);
        }
        let own = self.facts.signature.clone();
        let fits = |Facts { signature, .. }: &Facts| {
            signature.call_conv() == own.call_conv() && signature.results() == own.results()
        };
        let callee = self.callees.iter().rfind(|it| fits(it) && it.takes_only_numbers());
        let callee = callee.filter(|_| self.chance(70));
        let mut values = self.values_for(callee.map_or(own.results(), |c| c.signature.params()));
        if let Some(word) = values.iter_mut().find(|value| self.b.type_of(**value) == Type::I64) {
            let checksum = self.b.get(self.checksum);
            *word = self.b.bxor(checksum, *word);
        }
        let Some(callee) = callee else { return self.b.ret(&values) };
        self.facts.cost += callee.cost;
        let target = self.b.callee(&callee.name, callee.signature.clone());
        if self.chance(60) {
            return self.b.return_call(target, &values);
        }
        let signature = self.b.signature(callee.signature.clone());
        let address = self.b.func_addr(target);
        self.b.return_call_indirect(signature, address, &values);
    }
}
