//! Checks the types of an instruction that works on vectors.

use super::{require, type_list};
use crate::ir::{Field, Function, MemFlags, Node, Opcode, Shape, Slot, Type, Value};
use crate::{Error, Result};

impl Function {
    /// `ty` is the controlling type.
    pub(super) fn verify_vector_types(&self, node: &Node, ty: Type) -> Result<()> {
        self.verify_controlling_type(node, ty)?;
        let info = node.op.info();
        for (slot, &arg) in info.operands().zip(&node.args) {
            self.verify_vector_operand(node.op, slot, arg, ty)?;
        }
        let expected = match info.results.first() {
            Some(Slot::Shuffled) => ty.with_lanes(self.lanes(node.get()).len() as u32),
            Some(slot) => slot.result_type(ty),
            None => Type::VOID,
        };
        let (name, limit) = (info.name, Type::MAX_LANES);
        require!(
            info.results.is_empty() || expected != Type::VOID,
            "`{name}` of {ty} would give no whole number of lanes from 1 to {limit}"
        );
        require!(expected == node.ty, "an operand is not a value of this function");
        self.verify_vector_immediates(node, ty)
    }

    fn verify_controlling_type(&self, node: &Node, ty: Type) -> Result<()> {
        use Opcode::*;
        let (info, first) = (node.op.info(), self.ty(node.args[0]));
        let refusal = |help: &str| {
            Err(Error::invalid(format!("`{}` does not work on {ty}", info.name)).help(help))
        };
        // From a mask, any integer is wider.
        let listed = info.types.contains(&ty.element())
            || (ty.is_mask()
                && info.shape == Shape::LanesOrMask
                && node.op != Uextend
                && node.op != Sextend)
            || (matches!(node.op, Uextend | Sextend)
                && first.is_mask()
                && ty.element() == Type::I8);
        let of_fixed_length = matches!(node.op, Vconst | Shuffle | MaskFromBits | IaddPairwise);
        match node.op {
            Vscale => Ok(()),
            Load | Store | Bitcast if ty.is_mask() => refusal(
                "turn a mask into an integer with `vhigh_bits`, and back with `mask_from_bits`",
            ),
            VhighBits if !ty.is_int() => refusal("its type is that of the integer that it gives"),
            Swizzle if ty != Type::I8X16 => refusal("it takes i8x16"),
            VhighBits | Bitcast => Ok(()),
            _ if !ty.is_vector() => refusal("it takes vectors"),
            _ if of_fixed_length && ty.is_scalable() => {
                refusal("it takes vectors of a fixed length")
            }
            _ if listed => Ok(()),
            _ if info.types == [Type::MASK] => refusal("it gives a mask, such as i1x4"),
            _ => {
                let lanes = info.types.iter().copied().filter(|&lane| lane != Type::MASK);
                refusal(&format!("it takes lanes of {}", type_list(lanes)))
            }
        }
    }

    fn verify_vector_operand(&self, op: Opcode, slot: Slot, arg: Value, ty: Type) -> Result<()> {
        use Opcode::*;
        let (found, name, arg) = (self.ty(arg), op.info().name, self.value_name(arg));
        let same_shape = found.is_vector() && found.as_mask() == ty.as_mask();
        let (ints, floats) =
            (same_shape && found.lane().is_int(), same_shape && found.lane().is_float());
        let alike = if ty.lane().is_float() { floats } else { ints };
        let (width, wanted_width) = (found.lane_bits(), ty.lane_bits());
        let (fits, wanted) = match slot {
            Slot::Mask if found.is_mask() && !same_shape => {
                let (given, needed) = (lane_count(found), lane_count(ty));
                let message = format!("the mask {arg} has {given} lanes, but {ty} has {needed}");
                return Err(
                    Error::invalid(message).help(format!("`{name}` needs an {}", ty.as_mask()))
                );
            }
            Slot::AnyInt if matches!(op, Ishl | Ushr | Sshr | Rotl | Rotr) => {
                (found.is_int() || found == ty, "an integer or ")
            }
            Slot::AnyInt if matches!(op, FcvtFromSint | FcvtFromUint) => {
                (ints && !found.is_mask(), "an integer for each lane of ")
            }
            Slot::AnyInt if op == MaskFromBits => (
                found.is_int() && found.bits() >= ty.lanes(),
                "an integer with a bit for each lane of ",
            ),
            Slot::AnyInt => (found.is_int(), "a scalar integer to go with "),
            Slot::AnyFloat => (floats, "a float for each lane of "),
            Slot::Narrower => (alike && width < wanted_width, "a narrower lane for each of "),
            Slot::Wider => (alike && width > wanted_width, "a wider lane for each of "),
            Slot::SameSize => {
                let size = |ty: Type| (ty.bits(), ty.is_scalable());
                (
                    size(found) == size(ty) && !found.is_mask(),
                    "a value, but no mask, of the size of ",
                )
            }
            Slot::AnyVector => {
                (found.is_vector() && !found.is_scalable(), "a vector of a fixed length to give ")
            }
            _ => {
                let wanted = slot.result_type(ty);
                require!(found == wanted, "{arg} has type {found}, but `{name}` needs {wanted}");
                return Ok(());
            }
        };
        require!(fits, "{arg} has type {found}, but `{name}` needs {wanted}{ty}");
        Ok(())
    }

    fn verify_vector_immediates(&self, node: &Node, ty: Type) -> Result<()> {
        let (info, lanes) = (node.op.info(), ty.lanes());
        if info.fields.contains(&Field::Lane) {
            require!(node.tag < lanes, "{ty} has no lane {}", node.tag);
        }
        if info.fields.first() == Some(&Field::MemFlags) {
            let flags = node.get::<MemFlags>();
            require!(!flags.has_both_byte_orders(), "an access cannot be both `little` and `big`");
            let masked = info.shape == Shape::Vector;
            require!(!(masked && flags.is_big_endian()), "a masked access cannot be `big`");
        }
        match node.op {
            Opcode::Vconst => {
                let given = self.lanes(node.get()).len();
                require!(
                    given == lanes as usize,
                    "{ty} has {lanes} lanes, but the constant has {given}"
                );
            }
            Opcode::Shuffle => {
                let last = self.lanes(node.get()).iter().copied().max().unwrap_or(0);
                require!(last < u128::from(2 * lanes), "two of {ty} have no lane {last}");
            }
            Opcode::IaddPairwise => require!(lanes % 2 == 0, "the lanes of {ty} do not pair up"),
            _ => {}
        }
        Ok(())
    }
}

fn lane_count(ty: Type) -> String {
    format!("{}{}", ty.lanes(), if ty.is_scalable() { " * vscale" } else { "" })
}
