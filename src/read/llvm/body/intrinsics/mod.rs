//! Calls of intrinsics: checks each against its row of the table, and expands it.

mod aarch64;
mod amdgcn;
mod table;

use super::calls::Call;
use super::flow::UNREACHABLE;
use super::memory::{PLAIN, Place};
use super::operations::numeric;
use super::{Body, Parts, Typed, sites};
use crate::ir::{Input, Intrinsic, Opcode, Type, Value};
use crate::read::llvm::constants::Constant;
use crate::read::llvm::literals::signed;
use crate::read::llvm::types::{Format, Shape, Ty};
use crate::read::llvm::unsupported;
use crate::{Error, Result};
use smallvec::smallvec;
use std::borrow::Cow;
pub(super) use table::Row;
use table::{Float, How, Int, Stack, Vector};

/// What an intrinsic's name starts with. The functions here take names without it.
pub(super) const PREFIX: &str = "llvm.";

fn unknown(name: &str) -> Error {
    unsupported(format_args!("the intrinsic @{PREFIX}{name}"))
}

impl<'a> Body<'a, '_> {
    /// A call, after the whole name of its intrinsic, which needs no declaration.
    pub fn intrinsic(&mut self, whole: Cow<'a, str>, call: &mut Call<'a>) -> Result<Typed> {
        let name = &whole[PREFIX.len()..];
        let row = *self.s.intrinsics.entry(whole.clone()).or_insert_with(|| table::find(name));
        let parts = match row {
            Some(row) => self.listed_intrinsic(row, call)?,
            None if name.starts_with("aarch64.s") => self.aarch64_intrinsic(name, call)?,
            None if name.starts_with("amdgcn.") => self.amdgcn_intrinsic(name, call)?,
            None if name.starts_with("eh.typeid.for") => return self.type_id(call),
            None => return Err(unknown(name)),
        };
        match (parts, row) {
            // A statepoint's token is no value of the IR.
            (Some(parts), Some((.., How::Site(sites::Kind::Statepoint)))) => Ok((Ty::TOKEN, parts)),
            (Some(parts), _) if self.are_results(&parts, call.result.0)? => {
                Ok((call.result.0, parts))
            }
            _ => Err(Error::invalid(format!("@{whole} does not take or give these types"))),
        }
    }

    /// Whether `parts` were built without a mistake, and make a `ty`.
    fn are_results(&mut self, parts: &[Value], ty: Ty) -> Result<bool> {
        let wanted = self.p.types.parts(ty)?;
        let wanted = wanted.iter().map(|part| self.p.types.ir(part.0).ok());

        let found = parts.iter().map(|&part| Some(self.b.type_of(part)));
        Ok(found.eq(wanted) && self.b.mistake().is_ok())
    }

    /// The results of a call, unless its arguments do not fit.
    fn listed_intrinsic(&mut self, row: &Row, call: &mut Call<'a>) -> Result<Option<Parts>> {
        let &(_, form, how) = row;
        if let ("v*", How::Hint) = (form, how) {
            return self.skip_call(call).map(|()| Some(Parts::new()));
        }
        self.rest_of_call(call)?;
        let Some(ty) = self.match_form(form, call)? else { return Ok(None) };
        Ok(Some(match how {
            How::Site(kind) => self.site_intrinsic(kind, call)?,
            _ => call.refuse_bundles().and_then(|()| self.expand(how, ty, call))?,
        }))
    }

    /// The results of the IR's intrinsic `number`, unless it takes another number of arguments.
    fn target_intrinsic(&mut self, number: usize, args: &[Value]) -> Result<Option<Parts>> {
        let (row, mut values, mut literals) = (Intrinsic::get(number), Parts::new(), Vec::new());
        if args.len() != row.inputs.len() {
            return Ok(None);
        }
        for (&arg, input) in args.iter().zip(row.inputs) {
            match input {
                Input::Value(_) => values.push(arg),
                Input::Literal(literal) => {
                    let (what, name) = (literal.name, row.name);
                    let refusal =
                        || Error::invalid(format!("the {what} of `{name}` must be a constant"));
                    let bits = self.known(arg).ok_or_else(refusal)?;
                    literals.push(self.b.type_of(arg).sign_extend(bits as i64));
                }
            }
        }
        let node = self.b.func.intrinsic_node(number, &literals);
        Ok(Some(Parts::from_slice(&self.b.push_with(node, &values))))
    }

    /// Passes the arguments and the bundles of a hint, so that they make no code.
    fn skip_call(&mut self, call: &mut Call<'a>) -> Result<()> {
        call.result.0 = Ty::VOID;
        self.p.text.skip_group()?;
        self.p.attributes(&mut call.attributes)?;
        if self.p.text.peek(0) == b'[' {
            self.p.text.skip_group()?;
        }
        Ok(())
    }

    /// The type that the form's capitals stand for, if the call fits it. [`Row`] has the letters.
    fn match_form(&mut self, form: &str, call: &Call<'a>) -> Result<Option<Ty>> {
        let (letters, is_open) =
            form.strip_suffix('*').map_or((form, false), |letters| (letters, true));
        let count = call.args.len() + 1;
        if count < letters.len() || count > letters.len() && !is_open {
            return Ok(None);
        }
        let types = || {
            letters
                .bytes()
                .zip([call.result.0].into_iter().chain(call.args.iter().map(|arg| arg.ty)))
        };
        let main =
            types().find(|(letter, _)| letter.is_ascii_uppercase()).map_or(Ty::VOID, |it| it.1);
        for (letter, ty) in types() {
            let (types, lane) = (&self.p.types, self.p.types.lane(ty));
            let is_as_long = types.lanes(ty) == types.lanes(main);
            let fits = match letter {
                b'_' => continue,
                b'v' => ty == Ty::VOID,
                _ if !types.is_held(ty) && types.bits(ty) > 0 => return Err(types.refusal(ty)),
                _ if matches!(types.shape(ty), Shape::Foreign(_)) => return Err(types.refusal(ty)),
                _ if !types.is_held(ty) || letter.is_ascii_uppercase() && ty != main => false,
                b'I' | b'n' => lane.int_bits().is_some() && is_as_long,
                b'F' | b'f' => {
                    types.format(ty).is_some() && self.p.check_float(ty).map(|()| is_as_long)?
                }
                b'V' | b'w' => types.lanes(ty).is_some(),
                b'm' => lane == Ty::I1 && is_as_long,
                b'l' => ty == types.lane(main) && ty != main,
                b'p' => types.is_pointer(ty),
                b'i' => ty.int_bits().is_some(),
                b'b' => ty == Ty::I8,
                _ => true,
            };
            if !fits {
                return Ok(None);
            }
        }
        Ok(Some(main))
    }

    fn literal(&self, value: Value) -> Result<u64> {
        self.known(value)
            .ok_or_else(|| Error::invalid("an argument of this intrinsic must be constant"))
    }

    fn expand(&mut self, how: How, ty: Ty, call: &Call<'a>) -> Result<Parts> {
        let (values, mut parts) = (&call.values[..], Parts::new());
        match how {
            How::Hint | How::Site(_) => {
                self.constant_parts(call.result.0, &Constant::Zero, &mut parts)?
            }
            How::Identity => parts.push(values[0]),
            How::Fixed(bits) => parts.push(self.bits(self.p.types.ir(call.result.0)?, bits)),
            How::IsConstant => {
                let is_known = matches!(values, &[x] if self.known(x).is_some());
                parts.push(self.b.iconst(Type::I8, is_known.into()));
            }
            How::ObjectSize => {
                let size = if self.literal(values[1])? == 0 { u128::MAX } else { 0 };
                let size = self.bits(self.p.types.ir(ty)?, size);
                parts.push(self.wrap(size, self.lane_bits(ty)));
            }
            How::Copy(name, may_call) => {
                let to = Place::new(values[0], self.literal(values[values.len() - 1])? != 0);
                // A loop that goes upwards will not do for `memmove`.
                let may_call = may_call && (name == "memmove" || !self.b.func.is_kernel());
                self.copy(name, to, values[1], values[2], may_call);
            }
            How::Fill(may_call) => {
                let to = Place::new(values[0], self.literal(values[values.len() - 1])? != 0);
                self.fill(to, values[1], values[2], may_call && !self.b.func.is_kernel());
            }
            How::LoadRelative => {
                let offset =
                    self.sign_extend(values[1], self.lane_bits(call.args[1].ty), Type::I64);
                let entry = self.b.iadd(values[0], offset);
                let distance = self.b.sload32(PLAIN, entry, 0);
                parts.push(self.b.iadd(values[0], distance));
            }
            How::PointerMask if self.p.types.narrow_space(ty).is_some() => {
                let bits = self.pointer_bits(ty, values[0]);
                let bits = self.b.band(bits, values[1]);
                parts.push(self.pointer_from_bits(ty, bits));
            }
            How::PointerMask => parts.push(self.b.band(values[0], values[1])),
            How::Trap => {
                self.b.trap(UNREACHABLE);
                let rest = self.b.cold_block();
                self.b.switch_to(rest);
            }
            How::DebugTrap => self.b.debugtrap(),
            How::ClearCache => _ = self.library_call("__clear_cache", "", values, None),
            How::Stack(how) => parts.extend(self.stack_intrinsic(how, values)?),
            How::Int(how) => return self.integer_intrinsic(how, ty, call),
            How::Float(how) => return self.float_intrinsic(how, ty, call),
            How::Vector(how) => return self.vector_intrinsic(how, ty, call),
        }
        Ok(parts)
    }

    fn stack_intrinsic(&mut self, how: Stack, values: &[Value]) -> Result<Option<Value>> {
        match how {
            Stack::VaStart => self.b.va_start(values[0]),
            Stack::VaCopy => self.b.va_copy(values[0], values[1]),
            Stack::Restore => self.b.stack_restore(values[0]),
            Stack::Save => return Ok(Some(self.b.stack_save())),
            _ if self.literal(values[0])? != 0 => {
                return Err(
                    unsupported("the frame or return address of a caller").help("ask for level 0")
                );
            }
            Stack::FrameAddress => return Ok(Some(self.b.get_frame_pointer())),
            Stack::ReturnAddress => return Ok(Some(self.b.get_return_address())),
        }
        Ok(None)
    }

    fn integer_intrinsic(&mut self, how: Int, ty: Ty, call: &Call<'a>) -> Result<Parts> {
        let (values, bits) = (&call.values[..], self.lane_bits(ty));
        let result = match how {
            Int::Bits(Opcode::Bswap) if bits % 16 != 0 => {
                return Err(Error::invalid("`bswap` needs an even number of bytes"));
            }
            Int::Bits(op) => self.bit_op(op, bits, values[0]),
            Int::Abs => self.ordering_op(Opcode::Iabs, bits, &values[..1]),
            Int::Order(op) => self.ordering_op(op, bits, values),
            Int::Funnel { is_left } => self.funnel_shift(is_left, bits, values),
            Int::Saturate(op, on_lanes) => self.saturating(op, on_lanes, bits, values),
            Int::SaturateShift(back) => self.saturating_shift(back, bits, values[0], values[1]),
            Int::ThreeWay(below) => {
                let order =
                    self.three_way(below, bits, values, numeric(self.p.types.ir(call.result.0)?));
                self.wrap(order, self.lane_bits(call.result.0))
            }
            Int::Overflow(op) => {
                let (result, overflowed) = self.overflowing(op, bits, values[0], values[1]);
                return Ok(smallvec![result, overflowed]);
            }
        };
        Ok(smallvec![result])
    }

    fn float_intrinsic(&mut self, how: Float, ty: Ty, call: &Call<'a>) -> Result<Parts> {
        let (values, x, result) = (&call.values[..], call.values[0], call.result.0);
        let format = self.p.types.format(ty).unwrap_or(Format::DOUBLE);
        let value = match how {
            Float::Native(op) => self.uniform(op, values),
            // As llc has it: fused, except where that would be a call.
            Float::MulAdd
                if self.has_fma && matches!(format, Format::SINGLE | Format::DOUBLE)
                    || self.b.func.is_kernel() && format == Format::HALF =>
            {
                self.uniform(Opcode::Fma, values)
            }
            Float::MulAdd => {
                let product = self.b.fmul(x, values[1]);
                self.b.fadd(product, values[2])
            }
            Float::Canonicalize => self.quiet(format, x),
            Float::Quieted(op) => {
                let quiet = [x, values[1]].map(|x| self.quiet(format, x));
                self.uniform(op, &quiet)
            }
            Float::Library(name) => self.math_call(name, values)?,
            Float::WithExponent(name) => {
                let bits = self.lane_bits(call.args[1].ty);
                match self.known(values[1]).filter(|_| name == "__powi" && bits <= 32) {
                    Some(power) => self.power(format, x, signed(power.into(), bits) as i32),
                    None => {
                        let exponent = self.exponent(values[1], bits);
                        self.math_call(name, &[x, exponent])?
                    }
                }
            }
            Float::Split(name) => {
                let second = self.p.types.member(result, 1)?.ty;
                return self.split_float(name, x, self.p.types.ir(second)?);
            }
            Float::SinCos => {
                return ["sin", "cos"]
                    .into_iter()
                    .map(|name| self.math_call(name, values))
                    .collect();
            }
            Float::RoundToInt(op) => {
                let whole = self.uniform(op, values);
                let int = self.b.fcvt_to_sint_unchecked(numeric(self.p.types.ir(result)?), whole);
                self.wrap(int, self.lane_bits(result))
            }
            Float::Saturate { is_signed } => {
                self.saturating_cast(is_signed, x, self.p.types.ir(result)?, self.lane_bits(result))
            }
            Float::Classify => self.classify(format, x, self.literal(values[1])?),
        };
        Ok(smallvec![value])
    }

    fn vector_intrinsic(&mut self, how: Vector, ty: Ty, call: &Call<'a>) -> Result<Parts> {
        let (values, result) = (&call.values[..], call.result.0);
        let value = match how {
            Vector::Masked(op) => return self.masked(op, call),
            Vector::Expand => {
                self.check_masked_lanes(ty)?;
                return self.packed_access(true, values[0], values[1], values[2]);
            }
            Vector::Compress => {
                self.check_masked_lanes(ty)?;
                return self.packed_access(false, values[1], values[2], values[0]);
            }
            Vector::Rearrange(how) => {
                let first = self.p.types.parts(result)?.first().map_or(result, |part| part.0);
                return self.rearrange(how, values, self.p.types.ir(first)?);
            }
            Vector::Reduce(op) if self.p.types.format(ty).is_some() => self.reduce(op, values),
            Vector::Reduce(op) => self.reduce_integers(op, self.lane_bits(ty), values[0]),
            Vector::Accumulate(_, unordered, join) if call.may_reassociate => {
                let rest = self.reduce(unordered, &values[1..]);
                self.uniform(join, &[values[0], rest])
            }
            Vector::Accumulate(ordered, ..) => self.reduce(ordered, &[values[1], values[0]]),
            Vector::Step => self.step_vector(self.p.types.ir(ty)?, self.lane_bits(ty)),
            Vector::ActiveLanes => {
                let [base, limit] =
                    [0, 1].map(|index| self.resize(values[index], Type::I64, false));
                self.b.active_lanes(self.p.types.ir(ty)?, base, limit)
            }
            Vector::Scale | Vector::LeadingZeros => {
                let count = match how {
                    Vector::Scale => self.b.vscale(),
                    _ => self.leading_zero_lanes(values[0]),
                };
                let count = self.resize(count, self.p.types.ir(result)?, false);
                self.wrap(count, self.lane_bits(result))
            }
        };
        Ok(smallvec![value])
    }
}
