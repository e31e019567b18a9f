//! The statements that reach memory or other lanes.

use super::{LDS, PRIVATE, ROWS, Ty, Writer};

const OUT: &str = "ptr addrspace(1) %out";
const BARRIER: &str = "fence syncscope(\"workgroup\") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope(\"workgroup\") acquire";

impl Writer<'_> {
    /// Loads, stores or updates a variable's worth of the work-item's own memory.
    pub(super) fn memory(&mut self, target: usize) {
        let ((ty, value), is_uniform) = (self.get_wide(target), self.rng.bool());
        let bytes = ty.lane_bits() / 8 * ty.lanes;
        let (base, slot) = match self.rng.u8(..3) {
            0 => (PRIVATE, self.word(is_uniform, 3)),
            1 => (LDS, "%id".to_owned()),
            _ => (OUT, "%mine".to_owned()),
        };
        let mut address = self.body.slot(base, bytes * self.rng.usize(..16 / bytes), &slot);
        if self.rng.u8(..5) == 0 {
            address = format!("ptr {}", self.body.value(format!("addrspacecast {address} to ptr")));
        }
        let is_word = !ty.is_float() && ty.lanes == 1 && bytes >= 4;
        let loaded = match self.rng.u8(..4) {
            0 if is_word && base != PRIVATE => {
                let op = ["add", "sub", "xor", "umax", "min", "xchg"][self.rng.usize(..6)];
                self.body.value(format!(
                    "atomicrmw {op} {address}, {ty} {value} syncscope(\"agent\") monotonic"
                ))
            }
            // All lanes add to one place, in any order.
            1 if is_word => {
                let address = self.body.slot(OUT, 16 + bytes % 8 * 2, "0");
                self.body.value(format!("atomicrmw add {address}, {ty} {value} monotonic"));
                return;
            }
            // Other bits could be a signalling NaN, which not every operation must treat alike.
            2 if !ty.is_float() => self.body.value(format!("load {ty}, {address}, align {bytes}")),
            2 => {
                let slot = self.word(is_uniform, ROWS as i32 - 1);
                self.body.input(ty, 0, &slot)
            }
            _ => {
                let value = self.body.settled(ty, &value);
                return self.body.line(format!("store {ty} {value}, {address}, align {bytes}"));
            }
        };
        self.set_wide(target, &loaded);
    }

    fn set_word(&mut self, value: &str) {
        let is_uniform = self.rng.bool();
        self.variable(Ty::named("i32"), is_uniform)
            .iter()
            .for_each(|&index| self.set(index, value));
    }

    pub(super) fn vote(&mut self) {
        let result = if self.rng.bool() {
            let word = self.word(false, -1);
            self.body.value(format!("call i32 @llvm.amdgcn.readfirstlane.i32(i32 {word})"))
        } else {
            let condition = self.condition();
            let mask = self.body.value(format!("call i64 @llvm.amdgcn.ballot.i64(i1 {condition})"));
            let shifted = self.body.value(format!("lshr i64 {mask}, {}", self.rng.u8(..33)));
            self.body.value(format!("trunc i64 {shifted} to i32"))
        };
        self.set_word(&result);
    }

    pub(super) fn exchange(&mut self) {
        const CONTROLS: [u32; 10] =
            [0x1b, 0x103, 0x111, 0x125, 0x130, 0x13c, 0x140, 0x141, 0x142, 0x143];
        let ([x, y], rng) = ([-1, 252].map(|mask| self.word(false, mask)), &mut self.rng);
        let call = match rng.u8(..7) {
            6 => return self.multiply(&y),
            0 => format!("readlane.i32(i32 {x}, i32 {})", rng.u8(..64)),
            1 => format!("ds.bpermute(i32 {y}, i32 {x})"),
            2 => format!("ds.swizzle(i32 {x}, i32 {})", rng.u16(..0x8100)),
            3 => format!("mbcnt.{}(i32 {x}, i32 {y})", ["lo", "hi"][rng.usize(..2)]),
            4 => {
                let (control, [rows, banks]) =
                    (CONTROLS[rng.usize(..10)], [(); 2].map(|()| rng.u8(8..24).min(15)));
                format!(
                    "update.dpp.i32(i32 {y}, i32 {x}, i32 {control}, i32 {rows}, i32 {banks}, i1 {})",
                    rng.bool()
                )
            }
            _ => {
                let other = self.body.value(format!("sub i32 {}, %id", self.program.size - 1));
                let address = self.body.slot(LDS, 0, &other);
                self.body.line(BARRIER);
                let word = self.body.value(format!("load i32, {address}"));
                self.body.line(BARRIER);
                return self.set_word(&word);
            }
        };
        let result = self.body.value(format!("call i32 @llvm.amdgcn.{call}"));
        self.set_word(&result);
    }

    /// One matrix product or two, of numbers so small that every sum is exact.
    fn multiply(&mut self, word: &str) {
        let (shape, sums) = [("16x16x4f32", 4), ("32x32x2f32", 16)][self.rng.usize(..2)];
        let (ty, other) = (Ty::named(&format!("{sums}xfloat")), self.word(false, 15));
        let [a, b] = [word, &other].map(|it| self.body.value(format!("uitofp i32 {it} to float")));
        let mut sum = ty.splat(["0.0", "1.0", "11.0"][self.rng.usize(..3)]);
        for _ in 0..self.rng.u8(1..3) {
            let operands = format!("float {a}, float {b}, {ty} {sum}, i32 0, i32 0, i32 0");
            sum = self.body.value(format!("call {ty} @llvm.amdgcn.mfma.f32.{shape}({operands})"));
        }
        let one =
            self.body.value(format!("extractelement {ty} {sum}, i32 {}", self.rng.usize(..sums)));
        let result = self.body.value(format!("fptoui float {one} to i32"));
        self.set_word(&result);
    }
}
