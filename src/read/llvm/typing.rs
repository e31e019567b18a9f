//! The rules of types that instructions and constant expressions share.

use super::operators::{Cast, Operator};
use super::types::{Shape, Ty};
use super::{Parser, unsupported};
use crate::{Error, Result};

/// What one index of a `getelementptr` adds to the address.
pub(super) struct Step {
    /// Bytes for each unit of the index, unless it picks a field.
    pub stride: Option<u64>,
    /// The field's offset.
    pub offset: u64,
    /// Both are to be multiplied by `vscale`.
    pub scalable: bool,
}

impl Parser<'_> {
    /// The width of an integer, or of a vector's integer lanes.
    #[inline]
    pub fn int_bits(&self, ty: Ty) -> Result<u32> {
        let lane = self.types.lane(ty);
        lane.int_bits().ok_or_else(|| match self.types.shape(lane) {
            Shape::Int(_) => self.types.refusal(lane),
            _ => self.misfit("an integer", ty),
        })
    }

    /// Refuses what is not a single integer.
    pub fn check_integer(&self, ty: Ty) -> Result<()> {
        ty.int_bits().map(drop).ok_or_else(|| self.misfit("an integer", ty))
    }

    /// Refuses what is not a float, or a vector of them, that can be computed with.
    pub fn check_float(&self, ty: Ty) -> Result<()> {
        match (self.types.lane(ty), self.types.format(ty)) {
            (Ty::BFLOAT, _) => Err(unsupported("arithmetic on `bfloat`")
                .help("it can be loaded, stored, passed and `bitcast`")),
            (_, Some(_)) => Ok(()),
            _ if matches!(self.types.shape(ty), Shape::Foreign(_)) => Err(self.types.refusal(ty)),
            _ => Err(self.misfit("a float", ty)),
        }
    }

    #[cold]
    pub fn misfit(&self, wanted: &str, found: Ty) -> Error {
        Error::invalid(format!(
            "expected {wanted}, found a value of type `{}`",
            self.types.show(found)
        ))
    }

    /// What an operator that is no cast gives for operands of these types.
    #[inline]
    pub fn result_type(&mut self, operator: Operator, types: &[Ty]) -> Result<Ty> {
        if types.len() != operator.arity() {
            let (wanted, found) = (operator.arity(), types.len());
            return Err(Error::invalid(format!("expected {wanted} operands, found {found}")));
        }
        let first = types[0];
        if operator.shares_type() {
            self.same_type(types[1], first)?;
        }
        match operator {
            Operator::Int(_) => self.int_bits(first).map(|_| first),
            Operator::Float(_) | Operator::Fneg => self.check_float(first).map(|()| first),
            Operator::Icmp(_) | Operator::Fcmp(_) => {
                match operator {
                    Operator::Fcmp(_) => self.check_float(first)?,
                    _ if self.types.is_pointer(self.types.lane(first)) => {}
                    _ => _ = self.int_bits(first)?,
                }
                Ok(self.types.with_lane(first, Ty::I1))
            }
            Operator::Select => {
                if first != Ty::I1 {
                    let mask = self.types.with_lane(types[1], Ty::I1);
                    self.same_type(first, mask)?;
                }
                self.same_type(types[2], types[1]).map(|()| types[1])
            }
            _ => {
                let (lane, index) = (self.types.lane(first), types[types.len() - 1]);
                self.types.lanes(first).ok_or_else(|| self.misfit("a vector", first))?;
                self.check_integer(index)?;
                if operator == Operator::ExtractElement {
                    return Ok(lane);
                }
                self.same_type(types[1], lane).map(|()| first)
            }
        }
    }

    pub fn check_cast(&self, cast: Cast, from: Ty, to: Ty) -> Result<()> {
        let types = &self.types;
        let (old, new) = (types.lane(from), types.lane(to));
        let (old_bits, new_bits) = (types.bits(old), types.bits(new));
        let is_int = |ty: Ty| matches!(types.shape(ty), Shape::Int(_));
        let is_float = |ty: Ty| types.format(ty).is_some();
        let is_scalable = |ty: Ty| types.lanes(ty).is_some_and(|lanes| lanes.1);
        if let Some(&foreign) =
            [from, to].iter().find(|&&ty| matches!(types.shape(ty), Shape::Foreign(_)))
        {
            return Err(types.refusal(foreign));
        }
        let fits = match cast {
            Cast::Bitcast if types.is_pointer(old) && types.is_pointer(new) => {
                let count = |ty: Ty| types.lanes(ty).unwrap_or((1, false));
                count(from) == count(to)
            }
            Cast::Bitcast => {
                (types.bits(from), is_scalable(from), types.is_pointer(old))
                    == (types.bits(to), is_scalable(to), types.is_pointer(new))
                    && old_bits > 0
            }
            _ if types.lanes(from) != types.lanes(to) => false,
            Cast::Trunc => is_int(old) && is_int(new) && old_bits > new_bits,
            Cast::Zext | Cast::Sext => is_int(old) && is_int(new) && old_bits < new_bits,
            Cast::FpTrunc => is_float(old) && is_float(new) && old_bits > new_bits,
            Cast::FpExt => is_float(old) && is_float(new) && old_bits < new_bits,
            Cast::FpToUi | Cast::FpToSi => is_float(old) && is_int(new),
            Cast::UiToFp | Cast::SiToFp => is_int(old) && is_float(new),
            Cast::PtrToInt => types.is_pointer(old) && is_int(new),
            Cast::IntToPtr => is_int(old) && types.is_pointer(new),
        };
        if !fits {
            let (from, to) = (types.show(from), types.show(to));
            return Err(Error::invalid(format!("this cast cannot turn `{from}` into `{to}`")));
        }
        let mut others = [from, to].into_iter().filter(|&ty| types.wide_bits(ty).is_none());
        others.try_for_each(|ty| types.ir(ty).map(drop))
    }

    /// Applies one index of a `getelementptr` to `ty`, which becomes the type that it reaches.
    #[inline]
    pub fn step(&mut self, ty: &mut Ty, is_first: bool, index: Option<u128>) -> Result<Step> {
        match *self.types.shape(*ty) {
            _ if is_first => {}
            Shape::Array { element, .. } | Shape::Vector { lane: element, .. } => *ty = element,
            Shape::Struct { .. } => {
                let index =
                    index.ok_or_else(|| Error::invalid("a field's index must be constant"))?;
                let scalable = self.types.layout(*ty)?.scalable;
                let member = self.types.member(*ty, index.try_into().unwrap_or(u64::MAX))?;
                *ty = member.ty;
                return Ok(Step { stride: None, offset: member.offset, scalable });
            }
            _ => {
                let ty = self.types.show(*ty);
                return Err(Error::invalid(format!("`getelementptr` cannot index into `{ty}`")));
            }
        }
        let layout = self.types.layout(*ty)?;
        Ok(Step { stride: Some(layout.size), offset: 0, scalable: layout.scalable })
    }
}
