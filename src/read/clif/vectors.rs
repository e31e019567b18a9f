//! Constant vectors, CLIF's dynamic types, and the vector instructions that are read as others.
//!
//! A dynamic type such as `i32x4*gv0` has the scale 1, as on every target of Cranelift's. It is
//! therefore only another name for its base type.

use super::Reader;
use super::body::Head;
use super::labels::Kind;
use crate::Result;
use crate::ir::{
    FloatCC, IntCC, Lanes, MemFlags, Node, Opcode, Scalar, SlotData, Type, Value, literal,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A constant with no opcode of its own.
    Float(Type),
    /// Loads a vector of 64 bits, and extends its lanes.
    WideningLoad(Opcode, Type),
    /// The fixed vector at an index of a dynamic one.
    Extract,
    /// A selection by each lane's top bit.
    Blend,
    /// `swizzle`, with an index's low four bits unless it is negative.
    ByteShuffle,
    /// `sqmul_round_sat`, without the saturation.
    RoundedProduct,
    /// The saturated sums of adjacent products of unsigned and signed bytes.
    SummedProducts,
    /// A conversion that gives the least integer for NaN and out of range.
    Truncation,
}

impl<'a> Reader<'a, '_> {
    /// A type, which may be a dynamic one.
    pub(super) fn ty(&mut self) -> Result<Type> {
        match self.text.peek(0) {
            b'd' => {
                self.reference(Kind::DynamicType).map(|index| self.dynamic_types[index as usize])
            }
            _ => self.text.ty(),
        }
    }

    /// `i32x4*gv0`
    pub(super) fn dynamic_type(&mut self) -> Result<u32> {
        let (mark, ty) = (self.text.mark(), self.text.ty()?);
        if !ty.is_vector() {
            return Err(self.invalid(mark, format!("a dynamic type scales a vector, not {ty}")));
        }
        self.text.expect(b'*')?;
        self.reference(Kind::Scale)?;
        self.dynamic_types.push(ty);
        Ok(self.dynamic_types.len() as u32 - 1)
    }

    /// `explicit_dynamic_slot dt0`
    pub(super) fn dynamic_slot(&mut self) -> Result<u32> {
        self.text.expect_word("explicit_dynamic_slot")?;
        let size = self.ty()?.bytes();
        self.func.slots.push(SlotData { size, align: 16 });
        Ok(self.func.slots.len() as u32 - 1)
    }

    /// What follows `const0 =`: bytes in a list, or as one number.
    pub(super) fn named_constant(&mut self) -> Result<u32> {
        let mut bytes: Vec<u8> = match self.text.eat(b'[') {
            true => self.lane_literals(Type::I8)?.into_iter().map(|byte| byte as u8).collect(),
            false => self.hexadecimal_bytes()?,
        };
        // Each use copies it, so none may be longer than its type needs.
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        self.constants.push(bytes);
        Ok(self.constants.len() as u32 - 1)
    }

    /// Literals up to and including a `]`.
    fn lane_literals(&mut self, lane: Type) -> Result<Vec<u128>> {
        let mut lanes = Vec::new();
        while !self.text.eat(b']') {
            let (mark, word) = (self.text.mark(), self.text.literal("a lane or `]`")?);
            let value = Scalar::parse(lane, word).map_err(|error| self.text.place(mark, error))?;
            lanes.push(value.bits());
        }
        Ok(lanes)
    }

    /// A number of any length, lowest byte first.
    fn hexadecimal_bytes(&mut self) -> Result<Vec<u8>> {
        let (mark, word) = (self.text.mark(), self.text.literal("lanes in `[` and `]`")?);
        literal::parse_bytes(word).map_err(|why| self.text.error(mark, why))
    }

    /// A constant's bytes, in any spelling but a list, as `count` lanes of type `lane`.
    fn lanes_from_bytes(&mut self, lane: Type, count: u32) -> Result<Vec<u128>> {
        let (mark, size) = (self.text.mark(), lane.bytes() as usize);
        let mut bytes = match self.text.peek(0) {
            b'c' => self
                .reference(Kind::Constant)
                .map(|index| self.constants[index as usize].clone())?,
            _ => self.hexadecimal_bytes()?,
        };
        let len = size * count as usize;
        if bytes.iter().skip(len).any(|&byte| byte != 0) {
            return Err(self.invalid(mark, format!("the constant does not fit in {len} bytes")));
        }
        bytes.resize(len, 0);
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        Ok(bytes.chunks(size).map(number).collect())
    }

    /// The lanes of a `vconst`, or the indices of a `shuffle`.
    pub(super) fn lane_list(&mut self, node: &Node) -> Result<Lanes> {
        let listed = self.text.eat(b'[');
        if node.op == Opcode::Shuffle {
            let indices = if listed {
                self.lane_literals(Type::I32)
            } else {
                self.lanes_from_bytes(Type::I8, 16)
            };
            return Ok(self.func.intern_lanes(indices?));
        }
        let (lane, count) = (node.ty.lane(), node.ty.lanes());
        let lanes =
            if listed { self.lane_literals(lane) } else { self.lanes_from_bytes(lane, count) };
        Ok(self.func.intern_constant(node.ty, lanes?))
    }

    /// Settles what only the controlling type shows of an instruction on vectors.
    pub(super) fn as_vector_instruction(&mut self, mut node: Node, ty: Type) -> Node {
        node.op = match node.op {
            Opcode::Icmp => Opcode::IcmpLanes,
            Opcode::Fcmp => Opcode::FcmpLanes,
            op => op,
        };
        node.ty = match node.op {
            Opcode::Shuffle => ty.with_lanes(self.func.lanes(node.get()).len() as u32),
            op => op.info().results.first().map_or(Type::VOID, |slot| slot.result_type(ty)),
        };
        node
    }

    /// `bitcast big`, which takes each lane's most significant byte first.
    pub(super) fn big_endian_bitcast(&mut self, node: Node, head: Head<'a>) -> Result<Node> {
        let Some(from) = self.known_type(node.args[0]) else {
            let message = "`bitcast big` must come after its operand in the text";
            return Err(self.invalid(head.mark, message.into()));
        };
        if from.lanes() == node.ty.lanes() {
            return Ok(node);
        }
        let mut value = node.args[0];
        for ty in [from.as_int(), node.ty.as_int()] {
            value = self.step(Node::bitcast(ty, value), head);
            if ty.lane_bits() > 8 {
                value = self.step(Node::bswap(ty, value), head);
            }
        }
        Ok(Node::bitcast(node.ty, value))
    }

    /// Reads the operands of an instruction, and gives the last step of what replaces it.
    pub(super) fn expand_vector(&mut self, form: Form, head: Head<'a>) -> Result<Node> {
        Ok(match form {
            Form::Float(ty) => Node::bitcast(ty, self.float_bits(ty, head)?),
            Form::WideningLoad(extend, wide) => {
                let (flags, address): (MemFlags, _) = (self.mem_flags()?, self.value()?);
                let narrow = wide.with_lane(wide.lane().half());
                let load = Node::load(narrow, flags, address, self.text.offset()?);
                Node::new(extend, wide, [self.step(load, head)])
            }
            Form::Extract => {
                let (x, ty) = self.first_operand(head)?;
                if self.text.integer()? != 0 {
                    let message = "a dynamic vector has the scale 1, so its only index is 0";
                    return Err(self.invalid(head.mark, message.into()));
                }
                Node::bitcast(ty, x)
            }
            Form::Blend => {
                let (signs, ty) = self.first_operand(head)?;
                let (x, y) =
                    (self.first_operand(Head { suffix: Some(ty), ..head })?.0, self.value()?);
                let (signs, zero) = (
                    self.step(Node::bitcast(ty.as_int(), signs), head),
                    self.splat(ty.as_int(), 0, head),
                );
                let mask = self.step(Node::icmp_mask(ty.as_mask(), IntCC::Slt, signs, zero), head);
                Node::vselect(ty, mask, x, y)
            }
            Form::ByteShuffle => {
                let ((x, ty), indices) = (self.first_operand(head)?, self.value()?);
                let kept = self.splat(Type::I8X16, 0x8f, head);
                Node::swizzle(ty, x, self.step(Node::band(ty, indices, kept), head))
            }
            Form::RoundedProduct => {
                let ((x, ty), y) = (self.first_operand(head)?, self.value()?);
                let wide = ty.with_lane(ty.lane().double());
                let product = self.wide_product(wide, Opcode::Sextend, x, y, head);
                let bits = i64::from(ty.lane_bits().min(64));
                let (half, amount) = (
                    self.splat(wide, 1 << (bits - 2).max(0), head),
                    self.splat(wide, bits - 1, head),
                );
                let sum = self.step(Node::iadd(wide, product, half), head);
                Node::ireduce(ty, self.step(Node::sshr(wide, sum, amount), head))
            }
            Form::SummedProducts => {
                let ((x, _), y) = (self.first_operand(head)?, self.value()?);
                let products =
                    self.wide_product(Type::I16.with_lanes(16), Opcode::Uextend, x, y, head);
                let [even, odd] = [0, 1].map(|first| {
                    let indices = self.func.intern_lanes((first..16).step_by(2));
                    self.step(Node::shuffle(Type::I16X8, products, products, indices), head)
                });
                Node::sadd_sat(Type::I16X8, even, odd)
            }
            Form::Truncation => self.truncation(head)?,
        })
    }

    fn splat(&mut self, ty: Type, value: i64, head: Head) -> Value {
        let lanes = self.func.intern_constant(ty, (0..ty.lanes()).map(|_| value as u128));
        self.step(Node::vconst(ty, lanes), head)
    }

    /// The product of `x`, widened by `extend`, and of the signed `y`.
    fn wide_product(&mut self, ty: Type, extend: Opcode, x: Value, y: Value, head: Head) -> Value {
        let (x, y) =
            (self.step(Node::new(extend, ty, [x]), head), self.step(Node::sextend(ty, y), head));
        self.step(Node::imul(ty, x, y), head)
    }

    fn truncation(&mut self, head: Head<'a>) -> Result<Node> {
        let (x, ty, floats) = (self.value()?, head.suffix.unwrap_or(Type::I32X4), Type::F32X4);
        let limit = self.splat(floats, 2f32.powi(31).to_bits().into(), head);
        let fits = self.step(Node::fcmp_mask(floats.as_mask(), FloatCC::Lt, x, limit), head);
        let (whole, least) =
            (self.step(Node::fcvt_to_sint_sat(ty, x), head), self.splat(ty, i32::MIN.into(), head));
        Ok(Node::vselect(ty, fits, whole, least))
    }

    /// The integer with the bits of an `f16` or `f128` literal.
    fn float_bits(&mut self, ty: Type, head: Head) -> Result<Value> {
        let bits = match self.text.peek(0) {
            b'c' => self.lanes_from_bytes(ty, 1)?[0],
            _ => self.text.float(ty)?,
        };
        if ty == Type::F16 {
            return Ok(self.step(Node::iconst(Type::I16, bits as i64), head));
        }
        let [low, high] =
            [bits, bits >> 64].map(|half| self.step(Node::iconst(Type::I64, half as i64), head));
        Ok(self.step(Node::iconcat(Type::I128, low, high), head))
    }
}
