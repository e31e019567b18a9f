//! Instructions of CLIF that eyot has no opcode for, which are read as several others.

use super::Reader;
use super::body::Head;
use super::labels::Kind;
use super::vectors::Form as Vector;
use crate::Result;
use crate::ir::{
    Block, Global, GlobalData, MemFlags, Node, Opcode, Purpose, StackSlot, Type, Value,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// The second operand is a literal, which is sign-extended for an `i128`.
    Signed(Opcode),
    /// The second operand is a literal, which is zero-extended for an `i128`.
    Unsigned(Opcode),
    /// The second operand is a literal shift amount.
    Amount(Opcode),
    /// The literal minus the value.
    ReverseSubtract,
    /// The second operand is complemented.
    Complement(Opcode),
    StackLoad,
    StackStore,
    GlobalValue,
    DynamicAddress,
    Vector(Vector),
}

const FORMS: &[(&str, Form)] = &[
    ("iadd_imm", Form::Signed(Opcode::Iadd)),
    ("imul_imm", Form::Signed(Opcode::Imul)),
    ("sdiv_imm", Form::Signed(Opcode::Sdiv)),
    ("srem_imm", Form::Signed(Opcode::Srem)),
    ("icmp_imm", Form::Signed(Opcode::Icmp)),
    ("udiv_imm", Form::Unsigned(Opcode::Udiv)),
    ("urem_imm", Form::Unsigned(Opcode::Urem)),
    ("band_imm", Form::Unsigned(Opcode::Band)),
    ("bor_imm", Form::Unsigned(Opcode::Bor)),
    ("bxor_imm", Form::Unsigned(Opcode::Bxor)),
    ("ishl_imm", Form::Amount(Opcode::Ishl)),
    ("ushr_imm", Form::Amount(Opcode::Ushr)),
    ("sshr_imm", Form::Amount(Opcode::Sshr)),
    ("rotl_imm", Form::Amount(Opcode::Rotl)),
    ("rotr_imm", Form::Amount(Opcode::Rotr)),
    ("irsub_imm", Form::ReverseSubtract),
    ("band_not", Form::Complement(Opcode::Band)),
    ("bor_not", Form::Complement(Opcode::Bor)),
    ("bxor_not", Form::Complement(Opcode::Bxor)),
    ("stack_load", Form::StackLoad),
    ("stack_store", Form::StackStore),
    ("global_value", Form::GlobalValue),
    ("dynamic_stack_load", Form::StackLoad),
    ("dynamic_stack_store", Form::StackStore),
    ("dynamic_stack_addr", Form::DynamicAddress),
    ("extract_vector", Form::Vector(Vector::Extract)),
    ("f16const", Form::Vector(Vector::Float(Type::F16))),
    ("f128const", Form::Vector(Vector::Float(Type::F128))),
    ("uload8x8", Form::Vector(Vector::WideningLoad(Opcode::Uextend, Type::I16X8))),
    ("sload8x8", Form::Vector(Vector::WideningLoad(Opcode::Sextend, Type::I16X8))),
    ("uload16x4", Form::Vector(Vector::WideningLoad(Opcode::Uextend, Type::I32X4))),
    ("sload16x4", Form::Vector(Vector::WideningLoad(Opcode::Sextend, Type::I32X4))),
    ("uload32x2", Form::Vector(Vector::WideningLoad(Opcode::Uextend, Type::I64X2))),
    ("sload32x2", Form::Vector(Vector::WideningLoad(Opcode::Sextend, Type::I64X2))),
    ("blendv", Form::Vector(Vector::Blend)),
    ("x86_pshufb", Form::Vector(Vector::ByteShuffle)),
    ("x86_pmulhrsw", Form::Vector(Vector::RoundedProduct)),
    ("x86_pmaddubsw", Form::Vector(Vector::SummedProducts)),
    ("x86_cvtt2dq", Form::Vector(Vector::Truncation)),
];

pub(super) fn find(name: &str) -> Option<Form> {
    FORMS.iter().find(|row| row.0 == name).map(|row| row.1)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FORMS.iter().map(|row| row.0)
}

impl<'a> Reader<'a, '_> {
    /// Reads an instruction, and gives what replaces it and the number of its results.
    pub(super) fn expand(&mut self, form: Form, head: Head<'a>) -> Result<(Value, usize)> {
        let head = self.open(head)?;
        let in_slot = MemFlags::new().notrap();
        let node = match form {
            Form::Signed(op) | Form::Unsigned(op) | Form::Amount(op) => {
                let cc = if op == Opcode::Icmp { Some(self.int_condition()?) } else { None };
                let (x, ty) = self.first_operand(head)?;
                let y = self.literal(form, ty, head)?;
                cc.map_or(Node::new(op, ty, [x, y]), |cc| Node::icmp(cc, x, y))
            }
            Form::ReverseSubtract => {
                let (x, ty) = self.first_operand(head)?;
                Node::isub(ty, self.literal(form, ty, head)?, x)
            }
            Form::Complement(op) => {
                let ((x, ty), y) = (self.first_operand(head)?, self.value()?);
                Node::new(op, ty, [x, self.step(Node::bnot(ty, y), head)])
            }
            Form::StackLoad => {
                let ty = head.suffix.ok_or_else(|| self.needs_suffix(head))?;
                Node::load(ty, in_slot, self.slot_address(head)?, 0)
            }
            Form::StackStore => {
                let x = self.value()?;
                self.type_shown_by(x, head)?;
                self.text.expect(b',')?;
                Node::store(in_slot, x, self.slot_address(head)?, 0)
            }
            Form::GlobalValue => self.global_value(head)?,
            Form::DynamicAddress => {
                Node::stack_addr(Type::I64, StackSlot(self.reference(Kind::DynamicSlot)?), 0)
            }
            Form::Vector(form) => self.expand_vector(form, head)?,
        };
        Ok((self.func.append(head.block, node, head.position), (node.ty != Type::VOID).into()))
    }

    /// Appends an instruction whose result the text does not name.
    pub(super) fn step(&mut self, node: Node, head: Head) -> Value {
        let value = self.func.append(head.block, node, head.position);
        self.values.unlabelled.push(value);
        value
    }

    /// A value and the comma after it.
    pub(super) fn first_operand(&mut self, head: Head) -> Result<(Value, Type)> {
        let x = self.value()?;
        self.text.expect(b',')?;
        Ok((x, self.type_shown_by(x, head)?.ok_or_else(|| self.needs_suffix(head))?))
    }

    fn literal(&mut self, form: Form, ty: Type, head: Head) -> Result<Value> {
        if !ty.is_int() && !matches!(form, Form::Amount(_)) || ty.is_float() {
            return Err(self.invalid(head.mark, format!("`{}` does not work on {ty}", head.name)));
        }
        let value = self.text.integer()?;
        let node = match (form, ty) {
            (Form::Amount(_), _) => Node::iconst(Type::I32, value),
            (_, Type::I128) => {
                let low = self.step(Node::iconst(Type::I64, value), head);
                let unsigned = matches!(form, Form::Unsigned(_));
                if unsigned { Node::uextend(ty, low) } else { Node::sextend(ty, low) }
            }
            _ => Node::iconst(ty, value),
        };
        Ok(self.step(node, head))
    }

    fn slot_address(&mut self, head: Head) -> Result<Value> {
        let kind = if head.name.starts_with("dynamic") { Kind::DynamicSlot } else { Kind::Slot };
        let slot = StackSlot(self.reference(kind)?);
        let node = Node::stack_addr(Type::I64, slot, self.text.offset()?);
        Ok(self.step(node, head))
    }

    /// Spells out a global's expression, and gives its last step.
    fn global_value(&mut self, head: Head) -> Result<Node> {
        let ty = head.suffix.unwrap_or(Type::I64);
        if ty != Type::I64 {
            return Err(self.invalid(head.mark, format!("a global has type i64, not {ty}")));
        }
        if let Some(scale) = self.text.eat_with(|word| self.labels.scale(word)) {
            return Ok(Node::iconst(ty, scale.into()));
        }
        let mut chain = vec![Global(self.reference(Kind::Global)?)];
        while let GlobalData::Load { base, .. } | GlobalData::Add { base, .. } =
            self.func.globals[chain[chain.len() - 1].index()]
        {
            if chain.len() > self.func.globals.len() {
                return Err(self.invalid(head.mark, "the global is defined by itself".into()));
            }
            chain.push(base);
        }
        let mut node = Node::nothing();
        for global in chain.into_iter().rev() {
            node = match self.func.globals[global.index()] {
                GlobalData::Symbol { tls: true, .. } => Node::tls_value(ty, global),
                GlobalData::Symbol { .. } => Node::symbol_value(ty, global),
                // The result needs a node of its own; folding removes the addition.
                GlobalData::VmContext => {
                    Node::iadd(ty, self.vm_context(head)?, self.step(Node::iconst(ty, 0), head))
                }
                GlobalData::Load { offset, flags, .. } => {
                    Node::load(ty, flags, self.step(node, head), offset)
                }
                GlobalData::Add { offset, .. } => {
                    Node::iadd(ty, self.step(node, head), self.step(Node::iconst(ty, offset), head))
                }
            };
        }
        Ok(node)
    }

    fn vm_context(&self, head: Head) -> Result<Value> {
        let mut params = self.func.signature.params.iter().zip(self.func.params(Block::ENTRY));
        match params.find(|(param, _)| param.purpose == Purpose::VmContext) {
            Some((_, &value)) => Ok(value),
            None => Err(self.invalid(head.mark, "the global needs a `vmctx` parameter".into())),
        }
    }
}
