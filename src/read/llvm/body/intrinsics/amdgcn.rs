//! `llvm.amdgcn.*`

use super::unknown;
use crate::Result;
use crate::ir::{IntCC, Intrinsic, Scope, Type, Value};
use crate::read::llvm::body::calls::Call;
use crate::read::llvm::body::{Body, Parts};
use smallvec::smallvec;

/// The intrinsics that move bits between lanes, each with how many of its first operands are such
/// bits. LLVM has them for any type, and the IR for a word.
const MOVES: [(&str, usize); 3] =
    [("amdgcn.readfirstlane", 1), ("amdgcn.readlane", 1), ("amdgcn.update.dpp", 2)];

const WAVE_SIZE: i64 = 64;

impl<'a> Body<'a, '_> {
    /// The results of a call, unless its arguments do not fit.
    pub(super) fn amdgcn_intrinsic(
        &mut self,
        name: &str,
        call: &mut Call<'a>,
    ) -> Result<Option<Parts>> {
        self.rest_of_call(call)?;
        call.refuse_bundles()?;
        let is_of = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if let Some(&(family, moved)) = MOVES.iter().find(|row| is_of(row.0)) {
            return self.move_words(family, moved, call);
        }
        let value = match (name, &call.values[..]) {
            ("amdgcn.wavefrontsize", []) => self.b.iconst(Type::I32, WAVE_SIZE),
            // These only advise a scheduler.
            ("amdgcn.sched.barrier" | "amdgcn.sched.group.barrier" | "amdgcn.iglp.opt", _)
            | ("amdgcn.s.setprio" | "amdgcn.s.sleep", _) => return Ok(Some(Parts::new())),
            ("amdgcn.ballot.i32", &[condition]) => {
                let lanes = self.gpu("ballot.i64", &[condition]);
                self.b.ireduce(Type::I32, lanes)
            }
            ("amdgcn.s.waitcnt", _) => {
                self.b.scoped_fence(Scope::Agent);
                return Ok(Some(Parts::new()));
            }
            ("amdgcn.writelane.i32", &[x, lane, old]) => {
                let (all, none) = (self.b.iconst(Type::I32, -1), self.b.iconst(Type::I32, 0));
                let own = self.gpu("mbcnt.lo", &[all, none]);
                let (own, lane) =
                    (self.gpu("mbcnt.hi", &[all, own]), self.b.band(lane, WAVE_SIZE - 1));
                let is_chosen = self.b.icmp(IntCC::Eq, own, lane);
                self.b.select(is_chosen, x, old)
            }
            (_, &[x, y, z]) if is_of("amdgcn.fmed3") => {
                let (low, high) = (self.b.fmin_num(x, y), self.b.fmax_num(x, y));
                let rest = self.b.fmin_num(high, z);
                self.b.fmax_num(low, rest)
            }
            (_, &[x, classes]) if is_of("amdgcn.class") => {
                let format = self.p.types.format(call.args[0].ty);
                let Some((format, classes)) = format.zip(self.known(classes)) else {
                    return Ok(None);
                };
                self.classify(format, x, classes)
            }
            ("amdgcn.is.shared", &[address]) => self.is_in_window("amdgcn.local.base", address),
            ("amdgcn.is.private", &[address]) => self.is_in_window("amdgcn.private.base", address),
            ("amdgcn.mov.dpp.i32", &[x, ref rest @ ..]) => {
                let args: Parts = [x, x].iter().chain(rest).copied().collect();
                return self.named_intrinsic("amdgcn.update.dpp.i32", &args);
            }
            (_, args) => return self.named_intrinsic(name, args),
        };
        Ok(Some(smallvec![value]))
    }

    fn named_intrinsic(&mut self, name: &str, args: &[Value]) -> Result<Option<Parts>> {
        let number = Intrinsic::find(name)
            .ok_or_else(|| unknown(name).help("docs/amdgpu.md lists the intrinsics"))?;
        self.target_intrinsic(number, args)
    }

    /// Does one of [`MOVES`] on each word of its operands.
    fn move_words(&mut self, family: &str, moved: usize, call: &Call<'a>) -> Result<Option<Parts>> {
        let (ty, name) = (call.result.0, format!("{family}.i32"));
        let ir = self.p.types.ir(ty)?;
        if call.args.len() < moved || call.args[..moved].iter().any(|arg| arg.ty != ty) {
            return Ok(None);
        }
        if ir == Type::I32 && self.lane_bits(ty) == 32 {
            return self.named_intrinsic(&name, &call.values);
        }
        let packed: Vec<_> = call.values[..moved].iter().map(|&x| self.pack(ty, x)).collect();
        let (mut args, mut result) = (call.values.clone(), Parts::new());
        for at in (0..self.p.types.bits(ty) as u32).step_by(32) {
            for (arg, words) in args.iter_mut().zip(&packed) {
                *arg = self.withdraw(words, at, 32);
            }
            let Some(word) = self.named_intrinsic(&name, &args)? else { return Ok(None) };
            self.deposit(&mut result, word.first().copied().unwrap_or_default(), at, 32);
        }
        Ok(Some(smallvec![self.unpack(ty, &result)?]))
    }

    fn is_in_window(&mut self, base: &str, address: Value) -> Value {
        let base = self.b.gpu_value(base);
        let differing = self.b.bxor(address, base);
        self.b.icmp(IntCC::Ule, differing, i64::from(u32::MAX))
    }
}
