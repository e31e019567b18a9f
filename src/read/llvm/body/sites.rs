//! `llvm.experimental.stackmap`, `patchpoint`, and `gc.statepoint` with its `gc.result` and
//! `gc.relocate`.

use super::calls::{Argument, Call, unsupported_bundle};
use super::{Body, Parts};
use crate::ir::{
    CallConv, Callable, Callee, GlobalData, Opcode, Root, RootData, Site, SiteData, Type, Value,
    no_location,
};
use crate::read::llvm::attributes::CONVENTIONS;
use crate::read::llvm::types::{Shape, Ty};
use crate::read::llvm::unsupported;
use crate::{Error, Result};
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum Kind {
    StackMap,
    Patchpoint,
    Statepoint,
    Result,
    Relocate,
}

/// What a statepoint's token stands for. The token itself is a constant: an index of these.
pub(super) struct Statepoint {
    site: Site,
    results: Parts,
    /// For each live pointer, its slot, and its value after the call.
    live: Vec<(RootData, Value)>,
    /// The pairs of base and derived pointer that are in the record so far.
    recorded: FxHashSet<[usize; 2]>,
}

impl<'a> Body<'a, '_> {
    pub fn site_intrinsic(&mut self, kind: Kind, call: &mut Call<'a>) -> Result<Parts> {
        if kind != Kind::Statepoint {
            call.refuse_bundles()?;
        }
        match kind {
            Kind::StackMap => {
                let (site, values) = (self.site(call)?, self.recorded(call, 2..call.args.len())?);
                self.b.stackmap(site.id, site.bytes, &values);
                Ok(Parts::new())
            }
            Kind::Patchpoint => self.patchpoint(call),
            Kind::Statepoint => self.statepoint(call),
            Kind::Result => self.token(call).map(|index| self.statepoints[index].results.clone()),
            Kind::Relocate => self.relocate(call),
        }
    }

    /// Argument `index`, which the intrinsic needs to be an integer constant.
    fn immediate(&self, call: &Call, index: usize, what: &str) -> Result<u64> {
        let arg = call.args.get(index).filter(|arg| arg.ty.int_bits().is_some());
        arg.and_then(|arg| self.known(call.values[arg.parts.start])).ok_or_else(|| {
            Error::invalid(format!("the {what} must be an integer constant"))
                .help("write the number in the call itself")
        })
    }

    fn site(&self, call: &Call) -> Result<SiteData> {
        let (id, bytes) =
            (self.immediate(call, 0, "id")?, self.immediate(call, 1, "size in bytes")?);
        Ok(SiteData { id, bytes: bytes.try_into().unwrap_or(u32::MAX), ..SiteData::default() })
    }

    /// The arguments from `start` on, of which argument 3 says that there are so many.
    fn passed(&self, call: &Call, start: usize) -> Result<Range<usize>> {
        let count = self.immediate(call, 3, "number of call arguments")?;
        match call.args.len().checked_sub(start) {
            Some(given) if count <= given as u64 => Ok(start..start + count as usize),
            _ => Err(Error::invalid(format!(
                "there are fewer than the {count} call arguments that are announced"
            ))),
        }
    }

    fn recorded(&mut self, call: &Call, args: Range<usize>) -> Result<Vec<Value>> {
        call.args[args]
            .iter()
            .map(|arg| self.located(arg.ty, &call.values[arg.parts.clone()]))
            .collect()
    }

    /// A value as a record has it. A constant is signed there, unless it is an `i1`.
    fn located(&mut self, ty: Ty, parts: &[Value]) -> Result<Value> {
        match (parts, ty.int_bits()) {
            (&[x], Some(bits @ 2..)) if bits > 64 || self.known(x).is_some() => {
                Ok(self.sign_extend(x, bits, self.b.type_of(x)))
            }
            (&[x], _) if self.p.types.is_held(ty) => Ok(x),
            _ => Err(no_location(self.p.types.show(ty))),
        }
    }

    /// What the call that an intrinsic makes goes to, and its arguments. `ty` is its result.
    fn inner_call(
        &mut self,
        call: &Call<'a>,
        args: Range<usize>,
        (ty, fixed): (Ty, Option<usize>),
    ) -> Result<(Callable, Parts)> {
        let mut values = Parts::new();
        let args = call.args[args].iter().map(|arg| {
            values.extend_from_slice(&call.values[arg.parts.clone()]);
            Argument { parts: values.len() - arg.parts.len()..values.len(), ..*arg }
        });
        let (args, any_reg) = (args.collect(), call.convention == "anyregcc");
        let convention = if any_reg { "ccc".into() } else { call.convention.clone() };
        let mut inner = Call { fixed, args, values, ..Call::new(convention, (ty, call.result.1)) };
        let signature = self.call_signature(&mut inner, None)?;
        let signature = self.intern_signature(if any_reg {
            signature.with_call_conv(CallConv::AnyReg)
        } else {
            signature
        });
        let target = call.values[call.args[2].parts.start];
        let node = *self.b.func.node(target);
        let symbol =
            self.b.func.globals.get(node.tag as usize).filter(|_| node.op == Opcode::SymbolValue);
        let callee = match (symbol, self.known(target)) {
            (Some(GlobalData::Symbol { name, colocated, .. }), _) => {
                let callee = Callee { name: name.clone(), signature, colocated: *colocated };
                self.b.func.add_callee(callee).into()
            }
            (_, Some(address)) => Callable::Address(signature, address),
            _ => Callable::Pointer(signature, target),
        };
        Ok((callee, inner.values))
    }

    fn patchpoint(&mut self, call: &Call<'a>) -> Result<Parts> {
        let (site, passed) = (self.site(call)?, self.passed(call, 4)?);
        let values = self.recorded(call, passed.end..call.args.len())?;
        if call.convention == "anyregcc" {
            self.recorded(call, passed.clone())?;
        }
        let (callee, args) = self.inner_call(call, passed, (call.result.0, None))?;
        let mut results =
            Parts::from_slice(&self.b.patchpoint(site.id, site.bytes, callee, &args, &values));
        self.receive(call.result.0, &call.result.1, &mut results)?;
        Ok(results)
    }

    /// The values of the bundles `"deopt"` and `"gc-live"`.
    fn bundled(&mut self, call: &Call) -> Result<[Vec<Value>; 2]> {
        let mut lists = [Vec::new(), Vec::new()];
        for (name, values) in &call.bundles {
            let list = match *name {
                "deopt" => 0,
                "gc-live" => 1,
                // No collector of LLVM's has code for a transition.
                "gc-transition" => continue,
                _ => return Err(unsupported_bundle(name)),
            };
            for (ty, parts) in values {
                if list == 1 && *ty != Ty::PTR {
                    return Err(unsupported(format_args!(
                        "a root of type {}",
                        self.p.types.show(*ty)
                    )));
                }
                lists[list].push(self.located(*ty, parts)?);
            }
        }
        Ok(lists)
    }

    fn statepoint(&mut self, call: &Call<'a>) -> Result<Parts> {
        let (mut site, passed) = (self.site(call)?, self.passed(call, 5)?);
        let is_zero = |arg: &Argument| matches!(call.values[arg.parts.clone()], [x] if self.known(x) == Some(0));
        if !call.args[passed.end..].iter().all(is_zero) {
            return Err(unsupported("a statepoint with values after its call arguments")
                .help("put them in \"deopt\" and \"gc-live\" bundles"));
        }
        let Some(&Shape::Function { result, ref params, variadic }) =
            call.args[2].passing.element.map(|ty| self.p.types.shape(ty))
        else {
            return Err(Error::invalid(
                "a statepoint's target needs `elementtype`, with the function's type",
            ));
        };
        let fixed = variadic.then_some(params.len().min(passed.len()));
        let convention =
            CONVENTIONS.iter().find(|row| row.1 == call.convention).map_or(0, |row| row.0);
        site.llvm = [convention, self.immediate(call, 4, "flags")? as u32];
        let [values, live] = self.bundled(call)?;
        let (callee, args) = self.inner_call(call, passed, (result, fixed))?;
        site.callee = Some(callee);
        let roots: Vec<Root> = live.iter().map(|&pointer| pointer.into()).collect();
        let (results, moved) = self.b.statepoint_at(site, &args, &values, &roots);
        let mut results = Parts::from_slice(&results);
        self.receive(result, &Default::default(), &mut results)?;

        // The record lists a pointer only once a `gc.relocate` asks for it, or if it is an `alloca`
        // that the program keeps a pointer in.
        let site = Site::new(self.b.func.sites.len() - 1);
        let own_slots = live
            .iter()
            .map(|&pointer| self.b.func.node(pointer))
            .filter(|node| node.op == Opcode::StackAddr);
        let own_slots = own_slots
            .map(|node| (node.get(), node.get()))
            .map(|at| RootData { ty: Type::I64, pointer: at, base: at })
            .collect();
        let slots = std::mem::replace(&mut self.b.func.sites[site.index()].roots, own_slots);
        let live = slots.into_iter().zip(moved.iter().copied()).collect();
        self.statepoints.push(Statepoint { site, results, live, recorded: FxHashSet::default() });
        Ok(smallvec![self.b.iconst(Type::I64, self.statepoints.len() as i64 - 1)])
    }

    fn token(&self, call: &Call) -> Result<usize> {
        match (call.args[0].ty, &call.values[call.args[0].parts.clone()]) {
            (Ty::TOKEN, &[token]) => self.known(token).map(|index| index as usize),
            _ => None,
        }
        .ok_or_else(|| Error::invalid("the token must be that of a statepoint earlier in the text"))
    }

    fn relocate(&mut self, call: &Call) -> Result<Parts> {
        let pair = [
            self.immediate(call, 1, "index of the base")?,
            self.immediate(call, 2, "index of the pointer")?,
        ]
        .map(|index| index as usize);
        let token = self.token(call)?;
        let statepoint = &mut self.statepoints[token];
        let [Some(&(base, _)), Some(&(root, moved))] = pair.map(|index| statepoint.live.get(index))
        else {
            return Err(Error::invalid(format!(
                "the statepoint's \"gc-live\" bundle has only {} values",
                statepoint.live.len()
            )));
        };
        if statepoint.recorded.insert(pair) {
            self.b.func.sites[statepoint.site.index()]
                .roots
                .push(RootData { base: base.pointer, ..root });
        }
        Ok(smallvec![moved])
    }
}
