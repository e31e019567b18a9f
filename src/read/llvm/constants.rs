//! Constants and constant expressions, folded as far as they can be before linking.

use super::literals::{self, low_mask, signed};
use super::operators::{Cast, IntOp, Operator};
use super::symbols::SymbolId;
use super::types::{Shape, Ty};
use super::{Parser, unsupported};
use crate::read::unescape;
use crate::{Error, Result, limits};
use std::borrow::Cow;

/// A constant. Whoever holds one knows its type.
pub(super) enum Constant<'a> {
    /// All bits clear, in any type. So are `undef` and `poison`, and no other integer is this.
    Zero,
    /// An integer, a float or a pointer. The bits above its width are zero.
    Bits(u128),
    /// A pointer or an `i64`.
    Address(SymbolId, i64),
    /// An array of `i8`, or an integer of more than 128 bits.
    Bytes(Cow<'a, [u8]>),
    /// The members of an aggregate, or the lanes of a vector.
    List(Vec<Constant<'a>>),
    Splat(Box<Constant<'a>>),
    /// What is left to the linker, or to instructions.
    Expression(Operator, Vec<(Ty, Constant<'a>)>),
}

impl Constant<'_> {
    /// The bits of a scalar, if they are known.
    pub fn bits(&self) -> Option<u128> {
        match *self {
            Self::Zero => Some(0),
            Self::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    /// How many expressions lie within one another.
    fn depth(&self) -> usize {
        let Self::Expression(_, operands) = self else { return 0 };
        1 + operands.iter().map(|(_, operand)| operand.depth()).max().unwrap_or(0)
    }

    /// The bits of a scalar, or those that every lane of a vector has.
    pub fn uniform_bits(&self) -> Option<u128> {
        match self {
            Self::Splat(item) => item.bits(),
            Self::List(items) => {
                let first = items.first()?.bits();
                first.filter(|_| items.iter().all(|item| item.bits() == first))
            }
            _ => self.bits(),
        }
    }
}

impl<'a> Parser<'a> {
    pub fn constant(&mut self, ty: Ty) -> Result<Constant<'a>> {
        let start = self.text.mark();
        self.nested(|this| this.unplaced_constant(ty))
            .map_err(|error| self.text.place(start, error))
    }

    pub fn typed_constant(&mut self) -> Result<(Ty, Constant<'a>)> {
        let ty = self.ty()?;
        Ok((ty, self.constant(ty)?))
    }

    /// Refuses a value of type `found` where one of type `wanted` belongs.
    #[inline]
    pub fn same_type(&self, found: Ty, wanted: Ty) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        let (found, wanted) = (self.types.show(found), self.types.show(wanted));
        Err(Error::invalid(format!("expected a value of type `{wanted}`, found one of `{found}`")))
    }

    fn unplaced_constant(&mut self, ty: Ty) -> Result<Constant<'a>> {
        match self.text.peek(0) {
            b'@' => return self.address(ty),
            b'[' | b'{' | b'<' => return self.list(ty),
            _ => {}
        }
        let (start, word) = (self.text.mark(), self.text.literal());
        let (found, constant) = match word {
            "null" => (if self.types.is_pointer(ty) { ty } else { Ty::PTR }, Constant::Zero),
            "zeroinitializer" if ty.int_bits().is_some() => (ty, Constant::Bits(0)),
            "zeroinitializer" | "undef" | "poison" => (ty, Constant::Zero),
            "true" | "false" => (Ty::I1, Constant::Bits((word == "true").into())),
            "none" => (Ty::TOKEN, Constant::Zero),
            "c" => {
                let bytes = unescape(self.text.raw_string()?);
                let shape = Shape::Array { element: Ty::I8, count: bytes.len() as u64 };
                (self.types.intern(shape), Constant::Bytes(bytes))
            }
            "dso_local_equivalent" | "no_cfi" => return self.address(ty),
            "blockaddress" => (Ty::PTR, self.block_address()?),
            "splat" => self.splat(ty)?,
            "getelementptr" => self.constant_element()?,
            "shufflevector" => self.constant_splat_shuffle()?,
            "ptrauth" => return Err(unsupported("the constant `ptrauth`")),
            _ => match self.operator(word)? {
                Some(operator) => self.expression(operator)?,
                None => {
                    let Some(number) = self.number(word, ty) else {
                        self.text.go_to(start);
                        return Err(self.not_a_number(ty));
                    };
                    (ty, number)
                }
            },
        };
        self.same_type(found, ty)?;
        Ok(constant)
    }

    fn number(&self, text: &str, ty: Ty) -> Option<Constant<'a>> {
        if let Some(bits) = self.types.wide_bits(ty) {
            return Some(Constant::Bytes(literals::wide_integer(text, bits)?.into()));
        }
        Some(Constant::Bits(match *self.types.shape(ty) {
            Shape::Float(format) => literals::float(text, format)?,
            _ => literals::integer(text)? & low_mask(ty.int_bits()?),
        }))
    }

    #[cold]
    fn not_a_number(&self, ty: Ty) -> Error {
        let error = self.text.expected(&format!("a value of type `{}`", self.types.show(ty)));
        match self.types.shape(ty) {
            Shape::Int(129..) | Shape::Foreign(_) => self.types.refusal(ty),
            Shape::Float(_) if matches!(self.text.peek(0), b'0'..=b'9' | b'-') => {
                error.help("the type must hold the number exactly: write its bits as a `double`'s")
            }
            _ => error,
        }
    }

    fn address(&mut self, ty: Ty) -> Result<Constant<'a>> {
        let name = self.text.name(b'@')?;
        let symbol = self.symbols.find(&name)?;
        self.same_type(self.symbols[symbol].pointer, ty)?;
        Ok(Constant::Address(symbol, 0))
    }

    fn block_address(&mut self) -> Result<Constant<'a>> {
        self.text.expect(b'(')?;
        let function = self.symbols.find(&self.text.name(b'@')?)?;
        self.text.expect(b',')?;
        let (mention, block) = (self.text.mark(), self.text.name(b'%')?);
        self.text.expect(b')')?;
        Ok(Constant::Bits(self.symbols.block_number(function, block, mention).into()))
    }

    fn splat(&mut self, ty: Ty) -> Result<(Ty, Constant<'a>)> {
        self.text.expect(b'(')?;
        let (lane, constant) = self.typed_constant()?;
        self.text.expect(b')')?;
        if self.types.lanes(ty).is_none() {
            return Err(Error::invalid("`splat` makes a vector"));
        }
        Ok((self.types.with_lane(ty, lane), Constant::Splat(constant.into())))
    }

    /// How a scalable splat was written before `splat`: lane 0 is inserted, then shuffled to all.
    fn constant_splat_shuffle(&mut self) -> Result<(Ty, Constant<'a>)> {
        if let Ok([(from, first), _, (mask, Constant::Zero)]) = <[_; 3]>::try_from(self.operands()?)
            && let Constant::Expression(Operator::InsertElement, operands) = first
            && let Ok([_, (lane, value), (_, index)]) = <[_; 3]>::try_from(operands)
            && (index.bits(), lane) == (Some(0), self.types.lane(from))
            && self.types.lanes(mask).is_some()
        {
            return Ok((self.types.with_lane(mask, lane), Constant::Splat(value.into())));
        }
        Err(unsupported("a constant `shufflevector` that is not a splat")
            .help("make it an instruction"))
    }

    /// An array, a structure or a vector.
    fn list(&mut self, ty: Ty) -> Result<Constant<'a>> {
        let (brackets, count): (&[u8], _) = match *self.types.shape(ty) {
            Shape::Array { count, .. } => (b"[]", count),
            Shape::Struct { ref fields, packed: false } => (b"{}", fields.len() as u64),
            Shape::Struct { ref fields, packed: true } => (b"<{}>", fields.len() as u64),
            Shape::Vector { count, scalable: false, .. } => (b"<>", count.into()),
            _ => return Err(self.not_a_number(ty)),
        };
        let (opening, closing) = brackets.split_at(brackets.len() / 2);
        opening.iter().try_for_each(|&bracket| self.text.expect(bracket))?;
        let mut items = Vec::new();
        while self.text.has_item(items.is_empty(), closing[0])? {
            let (start, (found, item)) = (self.text.mark(), self.typed_constant()?);
            let wanted = match self.types.lanes(ty) {
                Some(_) => self.types.lane(ty),
                None if (items.len() as u64) < count => {
                    self.types.member(ty, items.len() as u64)?.ty
                }
                None => found,
            };
            self.same_type(found, wanted).map_err(|error| self.text.place(start, error))?;
            items.push(item);
        }
        closing[1..].iter().try_for_each(|&bracket| self.text.expect(bracket))?;
        if items.len() as u64 != count {
            let (ty, found) = (self.types.show(ty), items.len());
            return Err(Error::invalid(format!(
                "`{ty}` has {count} members, but {found} are given"
            )));
        }
        Ok(Constant::List(items))
    }

    /// `(i32 1, i32 2)`
    fn operands(&mut self) -> Result<Vec<(Ty, Constant<'a>)>> {
        self.text.expect(b'(')?;
        let mut operands = Vec::new();
        while self.text.has_item(operands.is_empty(), b')')? {
            operands.push(self.typed_constant()?);
        }
        Ok(operands)
    }

    fn expression(&mut self, operator: Operator) -> Result<(Ty, Constant<'a>)> {
        if let Operator::Cast(cast) = operator {
            self.text.expect(b'(')?;
            let (from, operand) = self.typed_constant()?;
            self.text.expect_word("to")?;
            let to = self.ty()?;
            self.text.expect(b')')?;
            return Ok((to, self.fold_cast(cast, from, operand, to)?));
        }
        let mut operands = self.operands()?;
        let types: Vec<_> = operands.iter().map(|operand| operand.0).collect();
        let ty = self.result_type(operator, &types)?;
        let constant = match (operator, operands[0].1.bits()) {
            (Operator::Int(op), _) => {
                let (y, x) = (operands.remove(1), operands.remove(0));
                fold_binary(op, ty, x.1, y.1)
            }
            (Operator::Select, Some(condition)) => operands.remove(2 - condition as usize).1,
            _ => Constant::Expression(operator, operands),
        };
        Ok((ty, constant))
    }

    fn fold_cast(&mut self, cast: Cast, from: Ty, x: Constant<'a>, to: Ty) -> Result<Constant<'a>> {
        self.check_cast(cast, from, to)?;
        self.types.ir(from).and(self.types.ir(to))?;
        let scalars = self.types.lanes(from).is_none() && self.types.lanes(to).is_none();
        let (old, new) = (self.types.bits(from) as u32, self.types.bits(to) as u32);
        let keeps_bits = matches!(
            cast,
            Cast::Trunc | Cast::Zext | Cast::PtrToInt | Cast::IntToPtr | Cast::Bitcast
        );
        // Such a pointer's null is not another's, and its address is not its bits.
        let is_narrow = [from, to].iter().any(|&ty| self.types.narrow_space(ty).is_some());
        Ok(match x {
            _ if is_narrow && (cast == Cast::Bitcast) != matches!(x, Constant::Address(..)) => {
                Constant::Expression(Operator::Cast(cast), vec![(from, x)])
            }
            Constant::Zero if to.int_bits().is_some() => Constant::Bits(0),
            Constant::Zero => x,
            Constant::Bits(bits) if scalars && keeps_bits => Constant::Bits(bits & low_mask(new)),
            Constant::Bits(bits) if cast == Cast::Sext => {
                Constant::Bits(signed(bits, old) as u128 & low_mask(new))
            }
            Constant::Address(..) if keeps_bits && (to == Ty::I64 || self.types.is_pointer(to)) => {
                x
            }
            _ => Constant::Expression(Operator::Cast(cast), vec![(from, x)]),
        })
    }

    /// `getelementptr`, after its keyword.
    fn constant_element(&mut self) -> Result<(Ty, Constant<'a>)> {
        self.skip_flags();
        if self.text.eat_word("inrange") {
            self.text.skip_group()?;
        }
        self.text.expect(b'(')?;
        let mut ty = self.ty()?;
        self.text.expect(b',')?;
        let (base, mut address) = self.typed_constant()?;
        let mut steps = 0;
        while self.text.has_item(false, b')')? {
            self.text.eat_word("inrange");
            let (index_ty, index) = self.typed_constant()?;
            let (true, Some(bits)) = (self.types.is_pointer(base), index_ty.int_bits()) else {
                return Err(unsupported("a constant `getelementptr` on anything but scalars"));
            };
            let step = self.step(&mut ty, steps == 0, index.bits())?;
            if step.scalable {
                return Err(unsupported("a constant `getelementptr` over a scalable type"));
            }
            let index = match bits {
                64 => index,
                ..64 => self.fold_cast(Cast::Sext, index_ty, index, Ty::I64)?,
                _ => self.fold_cast(Cast::Trunc, index_ty, index, Ty::I64)?,
            };
            let offset = match step.stride {
                Some(stride) => {
                    fold_binary(IntOp::Mul, Ty::I64, index, Constant::Bits(stride.into()))
                }
                None => Constant::Bits(step.offset.into()),
            };
            address = fold_binary(IntOp::Add, Ty::I64, address, offset);
            steps += 1;
        }
        // Each index that is not known adds a level, which the text does not show.
        limits::NESTING.check(self.depth + address.depth())?;
        Ok((base, address))
    }
}

fn fold_binary<'a>(op: IntOp, ty: Ty, x: Constant<'a>, y: Constant<'a>) -> Constant<'a> {
    use Constant::{Address, Bits};
    match (op, &x, &y, x.bits(), y.bits(), ty.int_bits()) {
        (_, _, _, Some(x), Some(y), Some(bits)) => Bits(evaluate(op, bits, x, y) & low_mask(bits)),
        (IntOp::Add, &Address(symbol, offset), _, _, Some(more), _)
        | (IntOp::Add, _, &Address(symbol, offset), Some(more), ..) => {
            Address(symbol, offset.wrapping_add(more as i64))
        }
        (IntOp::Sub, &Address(symbol, offset), _, _, Some(less), _) => {
            Address(symbol, offset.wrapping_sub(less as i64))
        }
        (IntOp::Sub, &Address(a, from), &Address(b, to), ..) if a == b => {
            Bits((from.wrapping_sub(to) as u64).into())
        }
        (IntOp::Mul, _, _, _, Some(1), _) => x,
        _ => Constant::Expression(Operator::Int(op), vec![(ty, x), (ty, y)]),
    }
}

/// What is undefined gives zero.
fn evaluate(op: IntOp, bits: u32, x: u128, y: u128) -> u128 {
    let (a, b) = (signed(x, bits), signed(y, bits));
    match op {
        IntOp::Add => x.wrapping_add(y),
        IntOp::Sub => x.wrapping_sub(y),
        IntOp::Mul => x.wrapping_mul(y),
        IntOp::Udiv => x.checked_div(y).unwrap_or(0),
        IntOp::Urem => x.checked_rem(y).unwrap_or(0),
        IntOp::Sdiv => a.checked_div(b).unwrap_or(0) as u128,
        IntOp::Srem => a.checked_rem(b).unwrap_or(0) as u128,
        IntOp::And => x & y,
        IntOp::Or => x | y,
        IntOp::Xor => x ^ y,
        _ if y >= bits.into() => 0,
        IntOp::Shl => x << y,
        IntOp::Lshr => x >> y,
        IntOp::Ashr => (a >> y) as u128,
    }
}
