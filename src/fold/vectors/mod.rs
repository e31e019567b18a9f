//! Vectors: how a target's registers hold them, and which it must refuse.

pub(super) mod boundaries;
mod layout;
mod terms;

pub(super) use layout::Layout;

use super::Needs;
use crate::ir::{Function, Node, Opcode, Type};
use crate::target::Feature;
use crate::{Error, Result};

/// The lanes of each vector that is read, made or declared.
pub(super) fn count_lanes(func: &Function) -> usize {
    let signatures = func.signatures.iter().chain([&func.signature]);
    let declared = signatures.flat_map(|s| s.params.iter().chain(&s.results)).map(|param| param.ty);
    let passed = func.edges.iter().flat_map(|edge| func.values(edge.args));
    let read = func.nodes.iter().flat_map(|node| node.args().iter().chain(func.listed(node)));
    let values = read.chain(passed).map(|&value| func.ty(value));
    let types = func.nodes.iter().map(|node| node.ty).chain(values).chain(declared);
    types.filter(|ty| ty.is_vector()).map(|ty| ty.lanes() as usize).sum()
}

/// A scalable vector of `f16` can be moved about, compared, and put through plain arithmetic.
fn check_halves(func: &Function, node: &Node) -> Result<()> {
    use Opcode::*;
    let is_halves = |ty: Type| ty.is_scalable() && ty.lane() == Type::F16;
    let has_any = is_halves(node.ty) || node.args().iter().any(|&arg| is_halves(func.ty(arg)));
    let op = node.op;
    let is_done =
        matches!(op, Load | Store | MaskedLoad | MaskedStore | Bitcast | Select | Vselect)
            || matches!(
                op,
                Splat | Extractlane | ExtractlaneAt | Insertlane | InsertlaneAt | FcmpMask
            )
            || matches!(op, LowerLanes | UpperLanes | ConcatLanes)
            || matches!(op, Fadd | Fsub | Fmul | Fdiv | Fma | Sqrt | Fneg | Fabs | Fmin | Fmax)
            || matches!(op, FminNum | FmaxNum | Ceil | Floor | Trunc | Nearest | Round);
    if is_done || !has_any || !func.is_vector_work(node) {
        return Ok(());
    }
    let message = format!("`{}` does not work on scalable vectors of f16", op.info().name);
    Err(Error::unsupported(message).help("convert them with `aarch64.sve.fcvt.f32f16` and back"))
}

impl Needs {
    /// Refuses scalable vectors that the target has no registers for.
    pub(super) fn check_scalable(self, func: &Function) -> Result<()> {
        let has_any = Type::I8X16.scalable().is_some_and(|ty| self.claims(Opcode::Splat, ty));
        let check = |ty: Type, uses_scale: bool| {
            if ty.is_scalable() && !layout::is_register_lane(ty) {
                let message = format!("a scalable vector cannot have lanes of {}", ty.lane());
                return Err(Error::unsupported(message).help("use i8 to i64, or f16 to f64"));
            }
            if (uses_scale || ty.is_scalable()) && !has_any {
                let what = if uses_scale { "`vscale`".into() } else { ty.to_string() };
                let message =
                    format!("{what} needs scalable vectors, which target `{}` lacks", self.target);
                let help = if self.target.has(Feature::Sme) {
                    "give the function the attribute `streaming` (`aarch64_pstate_sm_enabled` in \
                     LLVM IR), or enable `+sve`"
                } else {
                    "on aarch64, enable `+sve` (`has_sve` in CLIF); elsewhere, use a fixed length"
                };
                return Err(Error::unsupported(message).help(help));
            }
            Ok(())
        };
        for block in func.block_ids() {
            func.params(block).iter().try_for_each(|&param| check(func.ty(param), false))?;
            for inst in func.body(block) {
                let uses_scale = func.node(inst).op == Opcode::Vscale;
                let checked =
                    func.results(inst).try_for_each(|value| check(func.ty(value), uses_scale));
                let checked = checked.and_then(|()| check_halves(func, func.node(inst)));
                checked.map_err(|error| func.blame_inst(inst, error))?;
            }
        }
        func.signature.results.iter().try_for_each(|result| check(result.ty, false))
    }
}
