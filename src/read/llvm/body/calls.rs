//! Calls of functions, direct and through pointers.

use super::values::Operand;
use super::{Body, Parts, Typed, intrinsics};
use crate::ir::{CallConv, Callee, FuncRef, Node, Opcode, Param, SigRef, Signature, Type, Value};
use crate::read::llvm::attributes::{Attribute, Attributes, Passing, call_conv, refusal};
use crate::read::llvm::constants::Constant;
use crate::read::llvm::cursor::Name;
use crate::read::llvm::symbols::{Header, Kind, SymbolId};
use crate::read::llvm::types::{Shape, Ty};
use crate::read::llvm::unsupported;
use crate::{Error, Result, limits};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

/// Functions that return twice even if their declaration does not say so.
const RETURNING_TWICE: [&str; 5] = ["setjmp", "sigsetjmp", "savectx", "vfork", "getcontext"];

/// What a direct call names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Symbol(SymbolId),
    /// A function of the C library, and the suffix for its type.
    Library(&'static str, &'static str),
}

pub(super) struct Argument<'a> {
    pub ty: Ty,
    pub passing: Passing<'a>,
    /// Which of the call's values are its parts.
    pub parts: Range<usize>,
}

/// All that a call says, but for what it calls.
pub(super) struct Call<'a> {
    pub may_reassociate: bool,
    pub convention: Cow<'a, str>,
    pub result: (Ty, Passing<'a>),
    /// How many arguments are not extra ones, if the function is variadic.
    pub fixed: Option<usize>,
    pub args: SmallVec<[Argument<'a>; 6]>,
    pub values: Parts,
    pub attributes: Attributes<'a>,
    /// `[ "name"(i32 1) ]`
    pub bundles: Vec<(&'a str, Vec<Typed>)>,
}

pub(super) fn unsupported_bundle(name: &str) -> Error {
    unsupported(format_args!("the operand bundle \"{name}\""))
}

impl<'a> Call<'a> {
    /// A call with no arguments yet.
    pub fn new(convention: Cow<'a, str>, result: (Ty, Passing<'a>)) -> Self {
        let (may_reassociate, fixed, args, values, attributes, bundles) = Default::default();
        Self { may_reassociate, convention, result, fixed, args, values, attributes, bundles }
    }

    pub fn refuse_bundles(&self) -> Result<()> {
        self.bundles.first().map_or(Ok(()), |(name, _)| Err(unsupported_bundle(name)))
    }
}

impl<'a> Body<'a, '_> {
    /// A call, after its keyword. `marker` is `tail`, `musttail`, `notail`, `invoke` or empty.
    pub fn call(&mut self, marker: &str) -> Result<Typed> {
        let may_reassociate = self.p.skip_flags();
        let (convention, passing) = (self.p.convention()?, self.p.passing()?);
        self.p.eat_address_space()?;
        let mut call = Call::new(convention, (self.p.ty()?, passing));
        call.may_reassociate = may_reassociate;
        if self.p.text.eat_word("asm") {
            self.check_invoked(marker, "asm")?;
            return self.assembly(&mut call);
        }
        let callee = if self.p.text.peek(0) == b'@' {
            match self.p.text.name(b'@')? {
                Name::Text(name) if name.starts_with(intrinsics::PREFIX) => {
                    self.check_invoked(marker, &name)?;
                    return self.intrinsic(name, &mut call);
                }
                name => Operand::Constant(Constant::Address(self.p.symbols.find(&name)?, 0)),
            }
        } else {
            self.operand(Ty::PTR)?
        };
        self.rest_of_call(&mut call)?;
        call.refuse_bundles()?;
        self.emit_call(&mut call, &callee, marker)
    }

    /// Reads all that follows the callee.
    pub fn rest_of_call(&mut self, call: &mut Call<'a>) -> Result<()> {
        self.p.text.expect(b'(')?;
        while self.p.text.has_item(call.args.is_empty(), b')')? {
            self.argument(call)?;
        }
        self.p.attributes(&mut call.attributes)?;
        if self.p.text.eat(b'[') {
            while self.p.text.has_item(call.bundles.is_empty(), b']')? {
                let (name, mut values) = (self.p.text.raw_string()?, Vec::new());
                self.p.text.expect(b'(')?;
                while self.p.text.has_item(values.is_empty(), b')')? {
                    values.push(self.typed_value()?);
                }
                call.bundles.push((name, values));
            }
        }
        // The type before the callee is the result's, or the whole function's.
        if let Shape::Function { result, params, variadic } = self.p.types.shape(call.result.0) {
            let (wanted, found) = (params.len(), call.args.len());
            if found < wanted || found > wanted && !variadic {
                let message =
                    format!("the function takes {wanted} arguments, but is given {found}");
                return Err(Error::invalid(message));
            }
            call.args.iter().zip(params).try_for_each(|(arg, &ty)| self.p.same_type(arg.ty, ty))?;
            (call.result.0, call.fixed) = (*result, variadic.then_some(wanted));
        }
        Ok(())
    }

    fn argument(&mut self, call: &mut Call<'a>) -> Result<()> {
        if self.p.text.peek(0) == b'.' {
            return Err(unsupported("a `musttail` call that forwards `...`"));
        }
        let (ty, passing, start) = (self.p.ty()?, self.p.passing()?, call.values.len());
        if ty != Ty::METADATA {
            let operand = self.operand(ty)?;
            self.evaluate(ty, &operand, &mut call.values)?;
            limits::CALL.check(call.values.len())?;
        } else if self.p.text.peek(0) == b'!' {
            self.p.skip_metadata()?;
        } else {
            self.p.ty()?;
            self.p.skip_value()?;
        }
        call.args.push(Argument { ty, passing, parts: start..call.values.len() });
        Ok(())
    }

    fn emit_call(
        &mut self,
        call: &mut Call<'a>,
        callee: &Operand<'a>,
        marker: &str,
    ) -> Result<Typed> {
        let direct = match *callee {
            Operand::Constant(Constant::Address(id, 0)) => match &self.p.symbols[id].kind {
                Kind::Function(header) => Some((id, Some(Rc::clone(header)))),
                Kind::Alias { .. } if !self.p.symbols[id].thread_local => Some((id, None)),
                _ => None,
            },
            _ => None,
        };
        let header = direct.as_ref().and_then(|(_, header)| header.as_deref());
        let mut signature = self.call_signature(call, header)?;
        let is_listed = |id: SymbolId| {
            RETURNING_TWICE.contains(&self.p.symbols[id].symbol.trim_start_matches('_'))
        };
        signature.returns_twice |= direct.as_ref().is_some_and(|&(id, _)| is_listed(id));
        self.calls_returning_twice |= signature.returns_twice;
        if marker == "musttail" {
            self.check_must_tail(&signature)?;
        }
        let signature = self.intern_signature(signature);
        let node = match direct {
            Some((id, _)) => Node::new(Opcode::Call, Type::VOID, [])
                .with(self.callee(Target::Symbol(id), signature)),
            None => {
                let pointer = self.evaluate_single(Ty::PTR, callee)?;
                Node::new(Opcode::CallIndirect, Type::VOID, [pointer]).with(signature)
            }
        };
        let (ty, passing) = call.result;
        if marker == "musttail" {
            return self.must_tail(node, &call.values, ty);
        }
        let mut results = Parts::from_slice(&self.b.push_with(node, &call.values));
        let inst = self.b.func.insts(self.b.current).last().copied().unwrap_or_default();
        if marker == "invoke" {
            self.catch(&mut results);
        }
        self.receive(ty, &passing, &mut results)?;
        if marker == "tail" {
            self.note_tail_call(inst, &results);
        }
        Ok((ty, results))
    }

    /// The call's signature, with what only the callee's `header` says. Makes the arguments ready.
    pub fn call_signature(
        &mut self,
        call: &mut Call<'a>,
        header: Option<&Header<'a>>,
    ) -> Result<Signature> {
        let is_alike = |header: &&Header<'a>| {
            let fixed = &call.args[..call.fixed.unwrap_or(call.args.len())];
            header.result.0 == call.result.0
                && fixed.iter().map(|arg| arg.ty).eq(header.params.iter().map(|param| param.0))
        };
        if let Some(header) = header.filter(is_alike) {
            call.result.1 = call.result.1.or(&header.result.1);
            for (arg, (_, declared)) in call.args.iter_mut().zip(&header.params) {
                arg.passing = arg.passing.or(declared);
            }
        }
        let args = call.args.iter().map(|arg| (arg.ty, arg.passing));
        let mut signature = self.p.signature(&call.result, args, call.fixed)?;
        signature.conv = call_conv(&call.convention)?;
        let (declared, mut is_cold) = (header.map_or(&[][..], |header| &header.attributes), false);
        for attribute in self.p.expanded(&call.attributes).chain(self.p.expanded(declared)) {
            match attribute {
                Attribute::ReturnsTwice => signature.returns_twice = true,
                Attribute::Sme(sme) => sme.add_to_interface(&mut signature.sme)?,
                Attribute::Cold => is_cold = true,
                Attribute::Refused(name) => return Err(refusal(name)),
                _ => {}
            }
        }
        if is_cold {
            self.mark_cold();
        }
        for arg in &call.args {
            self.send(arg.ty, &arg.passing, &mut call.values[arg.parts.clone()])?;
        }
        Ok(signature)
    }

    pub fn callee(&mut self, target: Target, signature: SigRef) -> FuncRef {
        *self.s.callees.entry((target, signature)).or_insert_with(|| {
            let (name, colocated) = match target {
                Target::Symbol(id) => {
                    (self.p.symbols[id].symbol.clone(), self.p.symbols[id].is_colocated())
                }
                Target::Library(name, suffix) => ([name, suffix].concat().into(), false),
            };
            self.b.func.add_callee(Callee { name, signature, colocated })
        })
    }

    /// Calls a function of the C library, in which an `i32` is an `int`.
    pub fn library_call(
        &mut self,
        name: &'static str,
        suffix: &'static str,
        args: &[Value],
        result: Option<Type>,
    ) -> Value {
        let param =
            |ty| if ty == Type::I32 { Param::new(ty).sign_extended() } else { Param::new(ty) };
        let params = args.iter().map(|&arg| param(self.b.type_of(arg)));
        let signature = Signature::from_params(params, result.map(param));
        let signature = self.intern_signature(signature.with_call_conv(CallConv::Llvm));
        let callee = self.callee(Target::Library(name, suffix), signature);
        self.b.call(callee, args).first().copied().unwrap_or_default()
    }
}
