//! Checks structure, types and dominance, so that later stages can rely on them.

mod vectors;

use super::cfg::{Cfg, NONE};
use super::{
    Block, CallConv, Field, Function, Global, GlobalData, MemFlags, Node, Opcode, Param, Purpose,
    Signature, Slot, Type, Value,
};
use crate::{Error, ErrorKind, Result, limits};

/// Returns an `Invalid` error with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(Error::invalid(format!($($message)*)));
        }
    };
}
pub(super) use require;

impl Function {
    pub(crate) fn verify(&self) -> Result<()> {
        self.verify_declarations().map_err(|error| self.blame(error))?;
        for block in self.block_ids() {
            if self.params(block).iter().any(|&param| self.ty(param) == Type::VOID) {
                let message = format!("a parameter of {} has no type", self.block_name(block));
                return Err(self.blame(Error::invalid(message)));
            }
            for inst in self.body(block) {
                let check = self.verify_references(self.node(inst));
                let check = check.and_then(|()| self.verify_types(self.node(inst)));
                check.map_err(|error| self.blame_inst(inst, error))?;
            }
            if self.terminator(block) == Value::NOTHING {
                let error = Error::invalid(format!("{} has no terminator", self.block_name(block)))
                    .help("end it with a branch, a return or a trap");
                return Err(match self.insts(block).last() {
                    Some(&last) => self.blame_inst(last, error),
                    None => self.blame(error),
                });
            }
        }
        self.verify_kernel().map_err(|error| self.blame(error))?;
        self.verify_dominance()
    }

    fn verify_declarations(&self) -> Result<()> {
        limits::VALUES.check(self.nodes.len())?;
        limits::OPERANDS.check(self.pool.len() + self.edges.len())?;
        limits::REGIONS.check(self.regions.len())?;
        require!(!self.name.is_empty(), "the function's name is empty");
        require!(!self.blocks.is_empty(), "the function has no blocks");
        for signature in self.signatures.iter().chain([&self.signature]) {
            verify_signature(signature)?;
        }
        let Signature { params, fixed, conv, .. } = &self.signature;
        let named = fixed.is_none_or(|fixed| fixed as usize == params.len());
        require!(named, "a function's own signature must end at its `...`");
        require!(*conv != CallConv::AnyReg, "only a patchpoint can have the `anyreg` convention");
        self.verify_sme_state()?;
        if self.attributes.align > 0 {
            verify_alignment("the function", self.attributes.align)?;
        }
        let entry = self.params(Block::ENTRY);
        self.verify_list("the entry block's parameters", entry, types(&self.signature.params))?;
        for (index, slot) in self.slots.iter().enumerate() {
            verify_alignment(format_args!("ss{index}"), slot.align)?;
        }
        let symbols = self.globals.iter().filter_map(|global| match global {
            GlobalData::Symbol { name, .. } => Some(&**name),
            _ => None,
        });
        self.personality.iter().try_for_each(|personality| personality.verify())?;
        let unwinding = self.personality.iter().flat_map(|it| it.symbols()).map(|name| &**name);
        for name in symbols.chain(unwinding).chain(self.callees()).chain([self.name()]) {
            require!(
                !name.is_empty() && !name.contains('\0'),
                "{name:?} cannot be a symbol's name"
            );
        }
        for callee in &self.callees {
            require!(callee.signature.index() < self.signatures.len(), "a callee has no signature");
        }
        self.stack_limit.map_or(Ok(()), |limit| self.verify_stack_limit(limit))
    }

    fn verify_stack_limit(&self, mut global: Global) -> Result<()> {
        for _ in 0..=self.globals.len() {
            match self.globals.get(global.index()) {
                Some(GlobalData::Load { flags, .. }) if flags.is_big_endian() => {
                    return Err(Error::unsupported("the stack limit cannot be loaded as `big`"));
                }
                Some(GlobalData::Load { base, .. } | GlobalData::Add { base, .. }) => {
                    global = *base
                }
                Some(GlobalData::VmContext) => {
                    let present =
                        self.signature.params.iter().any(|p| p.purpose == Purpose::VmContext);
                    require!(present, "the stack limit needs a `vmctx` parameter");
                    return Ok(());
                }
                _ => break,
            }
        }
        Err(Error::invalid("the stack limit must be computed from `vmctx` by loads and additions"))
    }

    /// Everything that the instruction names must belong to this function.
    #[inline]
    fn verify_references(&self, node: &Node) -> Result<()> {
        let edges = if node.op.is_branch() { self.edges_from(node.block) } else { &[] };
        let is_known =
            |value: Value| self.nodes.get(value.index()).is_some_and(|it| it.ty != Type::VOID);
        require!(
            self.find_operand(node, |value| !is_known(value)).is_none(),
            "an operand is not a value of this function"
        );
        for edge in edges {
            require!(
                edge.to.index() < self.blocks.len(),
                "the target is not a block of this function"
            );
            require!(edge.to != Block::ENTRY, "the entry block cannot be branched to");
        }
        for field in node.op.info().fields {
            let (what, index, count) = match field {
                Field::StackSlot => ("stack slot", node.tag, self.slots.len()),
                Field::Global => ("global", node.tag, self.globals.len()),
                Field::FuncRef => ("callee", node.tag, self.callees.len()),
                Field::SigRef => ("signature", node.tag, self.signatures.len()),
                Field::Index if node.op == Opcode::LoadParam => {
                    ("parameter", node.tag, self.signature.params.len())
                }
                Field::MemFlags => match node.get::<MemFlags>().region() {
                    Some(region) => ("region", region.0, self.regions.len()),
                    None => continue,
                },
                _ => continue,
            };
            require!((index as usize) < count, "this function has no {what} {index}");
        }
        Ok(())
    }

    fn verify_types(&self, node: &Node) -> Result<()> {
        let (info, ty) = (node.op.info(), self.controlling_type(node));
        let name = info.name;
        if self.is_vector_work(node) {
            return self.verify_vector_types(node, ty);
        }
        let passed_on = node.op == Opcode::LoadParam;
        if !info.types.is_empty() && !info.types.contains(&ty) && !passed_on {
            return Err(Error::invalid(format!("`{name}` does not work on {ty}"))
                .help(format!("it takes {}", type_list(info.types.iter().copied()))));
        }
        for (slot, &arg) in info.operands().zip(&node.args) {
            let found = self.ty(arg);
            if slot == Slot::Controlling && found == ty {
                continue;
            }
            let (fits, kind, bound) = match slot {
                Slot::AnyInt => (found.is_int(), "an integer", None),
                Slot::AnyFloat => (found.is_float(), "a float", None),
                Slot::Narrower if ty.is_float() => (
                    found.is_float() && found.bits() < ty.bits(),
                    "a float narrower than ",
                    Some(ty),
                ),
                Slot::Wider if ty.is_float() => {
                    (found.is_float() && found.bits() > ty.bits(), "a float wider than ", Some(ty))
                }
                Slot::Narrower => (
                    found.is_int() && found.bits() < ty.bits(),
                    "an integer narrower than ",
                    Some(ty),
                ),
                Slot::Wider => {
                    (found.is_int() && found.bits() > ty.bits(), "an integer wider than ", Some(ty))
                }
                Slot::SameSize => (found.bits() == ty.bits(), "a value of the size of ", Some(ty)),
                _ => (found == slot.result_type(ty), "", Some(slot.result_type(ty))),
            };
            let (arg, bound) = (self.value_name(arg), || type_list(bound));
            require!(fits, "{arg} has type {found}, but `{name}` needs {kind}{}", bound());
        }
        // A value of another function may have had no type yet when the builder asked for it.
        let consistent = info.results.first().is_none_or(|slot| slot.result_type(ty) == node.ty);
        require!(consistent, "an operand is not a value of this function");
        if node.op.is_site() {
            self.verify_site(node)?;
        }
        if let Some(signature) = self.call_signature(node) {
            self.verify_call(node, &self.signatures[signature.index()])?;
        }
        if info.fields.first() == Some(&Field::MemFlags) {
            require!(
                !node.get::<MemFlags>().has_both_byte_orders(),
                "an access cannot be both `little` and `big`"
            );
        }
        self.verify_particulars(node)
    }

    /// What the opcode table cannot say.
    fn verify_particulars(&self, node: &Node) -> Result<()> {
        match node.op {
            Opcode::Return => {
                self.verify_list(
                    "the returned values",
                    self.listed(node),
                    types(&self.signature.results),
                )?;
            }
            op if op.is_branch() => {
                if op == Opcode::Catch {
                    self.verify_catch(node.block)?;
                }
                for edge in self.edges_from(node.block) {
                    let what = format_args!("the arguments to {}", self.block_name(edge.to));
                    let params = self.params(edge.to).iter().map(|&param| self.ty(param));
                    self.verify_list(what, self.values(edge.args), params)?;
                }
            }
            Opcode::LoadParam => {
                let ty = self.signature.params[node.tag as usize].ty;
                require!(ty == node.ty, "parameter {} has type {ty}, not {}", node.tag, node.ty);
            }
            Opcode::SymbolValue | Opcode::TlsValue => {
                let wanted = node.op == Opcode::TlsValue;
                let global = &self.globals[node.tag as usize];
                let fits = matches!(global, GlobalData::Symbol { tls, .. } if *tls == wanted);
                require!(
                    fits,
                    "gv{} is not {} symbol",
                    node.tag,
                    if wanted { "a `tls`" } else { "a plain" }
                );
            }
            Opcode::StackAlloc => {
                verify_alignment("the allocation", node.tag)?;
                if self.stack_limit.is_some() {
                    return Err(Error::unsupported("`stack_alloc` cannot keep to a stack limit")
                        .help("allocate on the heap, or rely on stack probes"));
                }
            }
            Opcode::AtomicFadd => require!(self.is_kernel(), "only a `kernel` has `atomic_fadd`"),
            Opcode::VaStart => {
                require!(self.signature.fixed.is_some(), "`va_start` needs a variadic function");
            }
            _ => self.intrinsic(node).map_or(Ok(()), |row| self.verify_intrinsic(node, row))?,
        }
        Ok(())
    }

    fn verify_call(&self, node: &Node, signature: &Signature) -> Result<()> {
        let args =
            if node.op.is_site() { self.site_operands(node).args } else { self.listed(node) };
        self.verify_list("the call's arguments", args, types(&signature.params))?;
        let fitting = signature.conv != CallConv::AnyReg || node.op == Opcode::Patchpoint;
        require!(fitting, "only a patchpoint can have the `anyreg` convention");
        if node.op.is_tail_call() {
            let (theirs, ours) = (&signature.results, &self.signature.results);
            let pops = signature.conv == CallConv::Tail;
            let alike = pops == (self.signature.conv == CallConv::Tail);
            require!(
                alike,
                "a tail call needs the `tail` convention on both functions, or on neither"
            );
            let same = if pops { theirs == ours } else { types(theirs).eq(types(ours)) };
            require!(same, "a tail call's results must be declared as the caller's are");
        }
        Ok(())
    }

    fn verify_list(
        &self,
        what: impl std::fmt::Display,
        values: &[Value],
        expected: impl Iterator<Item = Type> + Clone,
    ) -> Result<()> {
        let found = values.iter().map(|&value| self.ty(value));
        let same = found.clone().eq(expected.clone());
        require!(same, "{what} are ({}), but must be ({})", type_list(found), type_list(expected));
        Ok(())
    }

    /// The first `faulty` value that a placed instruction reads, on its edges too.
    #[inline]
    fn find_operand(&self, node: &Node, faulty: impl Fn(Value) -> bool) -> Option<Value> {
        let find = |values: &[Value]| values.iter().copied().find(|&value| faulty(value));
        let edges = if node.op.is_branch() { self.edges_from(node.block) } else { &[] };
        let passed = || edges.iter().find_map(|edge| find(self.values(edge.args)));
        find(node.args()).or_else(|| find(self.listed(node))).or_else(passed)
    }

    fn verify_dominance(&self) -> Result<()> {
        let mut cfg = Cfg::default();
        cfg.compute(self);
        let mut defined = vec![false; self.nodes.len()];
        for (rank, &block) in cfg.order.iter().enumerate() {
            self.params(block).iter().for_each(|param| defined[param.index()] = true);
            // Only the edges of a `catch` have its payload, and its call's results.
            let tried = self.tried_call(block).map(|call| [call, self.terminator(block)]);
            let passing = || tried.into_iter().flatten().flat_map(|inst| self.results(inst));
            passing().for_each(|value| defined[value.index()] = true);
            for inst in self.body(block) {
                let is_there = |value: Value| {
                    let above = cfg.rank(self.node(value).block);
                    defined[value.index()] && above != NONE && cfg.dominates(above, rank as u32)
                };
                if let Some(value) = self.find_operand(self.node(inst), |value| !is_there(value)) {
                    let (home, value) =
                        (self.block_name(self.node(value).block), self.value_name(value));
                    let message =
                        format!("{value} is defined in {home}, and does not dominate this use");
                    let help = "define it on every path to here, or pass it as a block argument";
                    return Err(self.blame_inst(inst, Error::invalid(message).help(help)));
                }
                self.results(inst).for_each(|result| defined[result.index()] = true);
            }
            passing().for_each(|value| defined[value.index()] = false);
        }
        Ok(())
    }
}

fn verify_signature(signature: &Signature) -> Result<()> {
    let Signature { params, results, .. } = signature;
    limits::PARAMS.check(params.len().max(results.len()))?;
    let typed = params.iter().chain(results).all(|param| param.ty != Type::VOID);
    require!(typed, "a signature's parameter or result has no type");
    let fixed = signature.fixed.is_none_or(|fixed| fixed as usize <= params.len());
    require!(fixed, "a variadic signature has fewer parameters than it says are fixed");
    for (index, param) in params.iter().enumerate() {
        verify_aggregate(signature, param, &params[index + 1..])?;
    }
    let plain = |p: &Param| !matches!(p.purpose, Purpose::ByValue { .. } | Purpose::Array { .. });
    require!(results.iter().all(plain), "a result cannot be `sarg` or `array`");
    let special = matches!(signature.conv, CallConv::Tail | CallConv::AnyReg);
    require!(
        !special || signature.fixed.is_none(),
        "a `{}` function cannot be variadic",
        signature.conv
    );
    for (purpose, name) in [(Purpose::VmContext, "vmctx"), (Purpose::StructReturn, "sret")] {
        let mut special = params.iter().filter(|param| param.purpose == purpose);
        require!(special.clone().count() <= 1, "a signature has two `{name}` parameters");
        require!(special.all(|param| param.ty == Type::I64), "a `{name}` parameter must be an i64");
    }
    let in_results = results.iter().any(|result| result.purpose == Purpose::StructReturn);
    require!(!in_results, "a result cannot be `sret`");
    if !results.is_empty() && params.iter().any(|param| param.purpose == Purpose::StructReturn) {
        return Err(Error::new(ErrorKind::Invalid, "a signature with `sret` cannot have results"));
    }
    Ok(())
}

/// Checks a `sarg` or `array` parameter, which `rest` follow.
fn verify_aggregate(signature: &Signature, param: &Param, rest: &[Param]) -> Result<()> {
    match param.purpose {
        Purpose::ByValue { size, align } => {
            require!(param.ty == Type::I64, "a `sarg` parameter must be an i64");
            let special = matches!(signature.conv, CallConv::Tail | CallConv::AnyReg);
            require!(!special, "a `{}` function cannot have a `sarg` parameter", signature.conv);
            limits::BY_VALUE.check(size)?;
            limits::ALIGNMENT.check(1u64 << align)
        }
        Purpose::Array { len, .. } => {
            let member = |other: &Param| other.ty == param.ty && other.purpose == Purpose::Normal;
            let members = rest.get(..(len as usize).wrapping_sub(1));
            let whole = members.is_some_and(|members| members.iter().all(member));
            require!(whole, "`array({len})` must start {len} plain parameters of one type");
            Ok(())
        }
        _ => Ok(()),
    }
}

fn verify_alignment(what: impl std::fmt::Display, align: u32) -> Result<()> {
    require!(align.is_power_of_two(), "the alignment of {what} is not a power of two");
    limits::ALIGNMENT.check(align)
}

fn types(params: &[Param]) -> impl Iterator<Item = Type> + Clone {
    params.iter().map(|param| param.ty)
}

pub(super) fn type_list(types: impl IntoIterator<Item = Type>) -> String {
    types.into_iter().map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ")
}
