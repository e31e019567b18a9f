//! Each kind of step that a function takes.

use super::{FLOAT_CONDITIONS, FLOATS, INT_CONDITIONS, INTS, LENGTHS, Writer};
use eyot::ir::Type;

const INT_UNARY: &str = "ineg iabs bnot clz cls ctz popcnt bitrev";
const INT_BINARY: &str = "iadd isub imul umulhi smulhi smin smax umin umax band bor bxor ishl ushr \
    sshr rotl rotr uadd_sat sadd_sat usub_sat ssub_sat avg_round";
const DIVISIONS: &str =
    "udiv sdiv urem srem udiv_unchecked sdiv_unchecked urem_unchecked srem_unchecked";
const INT_REDUCTIONS: &str = "reduce_add reduce_mul reduce_and reduce_or reduce_xor reduce_smin \
    reduce_smax reduce_umin reduce_umax vany_true vall_true";
const FLOAT_UNARY: &str = "sqrt fneg fabs ceil floor trunc nearest round bnot";
const FLOAT_BINARY: &str = "fadd fsub fmul fdiv fmin fmax fcopysign band bor bxor";

impl Writer<'_> {
    pub(super) fn step(&mut self, name: &str) {
        match self.rng.u8(..20) {
            0..=3 => self.integers(),
            4..=6 => self.floats(),
            7..=9 => self.conversion(),
            10 | 11 => self.reduction(),
            12..=14 => self.lanes(),
            15 => self.halves(),
            16 | 17 => self.memory(),
            18 => self.selection(),
            _ => self.crossing(name),
        }
    }

    fn integers(&mut self) {
        let ty = self.vector_of(&INTS);
        let (x, y) = (self.operand(ty), self.operand(ty));
        let result = match self.rng.u8(..16) {
            0..=2 => emit!(self, "{} {x}", self.word(INT_UNARY)),
            3 if ty.lane_bits() > 8 => emit!(self, "bswap {x}"),
            4 if matches!(ty.lane_bits(), 16 | 32) => emit!(self, "sqmul_round_sat {x}, {y}"),
            5 if !self.scalable && self.lanes.is_multiple_of(2) => {
                emit!(self, "iadd_pairwise {x}, {y}")
            }
            6 => {
                let amount = if self.rng.bool() {
                    emit!(self, "iconst.i8 {}", self.rng.i8(..))
                } else {
                    self.scalar(Type::I64)
                };
                emit!(self, "{} {x}, {amount}", self.word("ishl ushr sshr rotl rotr"))
            }
            7 | 9 | 10 if !self.scalable || ty.lane_bits() >= 32 => {
                let (one, half) = (self.splat(ty, 1), emit!(self, "ushr_imm {y}, 1"));
                let divisor = emit!(self, "umax {half}, {one}");
                let op = self.word(if self.scalable {
                    "udiv_unchecked sdiv_unchecked"
                } else {
                    DIVISIONS
                });
                emit!(self, "{op} {x}, {divisor}")
            }
            8 => emit!(self, "icmp {} {x}, {y}", self.word(INT_CONDITIONS)),
            _ => emit!(self, "{} {x}, {y}", self.word(INT_BINARY)),
        };
        self.show(ty, result);
    }

    fn floats(&mut self) {
        let ty = self.vector_of(&FLOATS);
        let (x, y) = (self.operand(ty), self.operand(ty));
        let result = match self.rng.u8(..8) {
            0 | 1 => emit!(self, "{} {x}", self.word(FLOAT_UNARY)),
            2 => emit!(self, "fma {x}, {y}, {}", self.operand(ty)),
            3 => {
                // A product's NaN is quiet.
                let (x, y) = (emit!(self, "fmul {x}, {y}"), emit!(self, "fsub {x}, {y}"));
                emit!(self, "{} {x}, {y}", self.word("fmin_num fmax_num"))
            }
            4 => {
                let lanes = emit!(self, "fcmp {} {x}, {y}", self.word(FLOAT_CONDITIONS));
                return self.show(self.ints_like(ty), lanes);
            }
            _ => emit!(self, "{} {x}, {y}", self.word(FLOAT_BINARY)),
        };
        self.show_floats(ty, &result);
    }

    fn conversion(&mut self) {
        let (from, to) = (self.data_type(), self.data_type());
        let mut x = self.operand(from);
        let op = match (from.lane().is_float(), to.lane().is_float()) {
            _ if from == to => return self.bitcast(from, &x),
            (false, false) if from.bits() > to.bits() => "ireduce",
            (false, false) => self.word("uextend sextend"),
            (true, true) if from.bits() > to.bits() => "fdemote",
            (true, true) => "fpromote",
            (false, true) => self.word("fcvt_from_sint fcvt_from_uint"),
            (true, false) if self.rng.u8(..3) > 0 => self.word("fcvt_to_sint_sat fcvt_to_uint_sat"),
            (true, false) => {
                let checked = !self.scalable && self.rng.bool();
                let op = self.word(if checked {
                    "fcvt_to_sint fcvt_to_uint"
                } else {
                    "fcvt_to_sint_unchecked fcvt_to_uint_unchecked"
                });
                x = self.tame(from, op.contains("sint"));
                op
            }
        };
        let result = emit!(self, "{op}.{to} {x}");
        if to.lane().is_float() { self.show_floats(to, &result) } else { self.show(to, result) }
    }

    fn bitcast(&mut self, from: Type, x: &str) {
        let lane = self.data_type().lane();
        let to = match self.shaped(lane.by(from.bits() / lane.bits())) {
            _ if lane.bits() == from.bits() && !self.scalable => lane,
            Some(to) if to.bits() == from.bits() => to,
            _ => from,
        };
        let result = emit!(self, "bitcast.{to} {x}");
        self.show(to, result);
        let same = if to.is_vector() { self.unknown(to) } else { self.scalar(to) };
        let back = emit!(self, "bitcast.{from} {same}");
        self.show(from, back);
    }

    fn reduction(&mut self) {
        let ty = self.any_type();
        let x = self.operand(ty);
        if !self.scalable && self.rng.u8(..4) == 0 {
            let int = INTS[self.rng.usize(..INTS.len())];
            let bits = emit!(self, "vhigh_bits.{int} {x}");
            return self.show(int, bits);
        }
        let op = self.word(match ty.lane().is_float() {
            _ if ty.is_mask() => "vany_true vall_true",
            false => INT_REDUCTIONS,
            true => {
                "reduce_fmin reduce_fmax reduce_fmin_num reduce_fmax_num reduce_fadd reduce_fmul \
                reduce_fadd_ordered reduce_fmul_ordered vany_true vall_true"
            }
        });
        let result = match op {
            "reduce_fadd" | "reduce_fmul" => emit!(self, "{op} {}", self.tame(ty, true)),
            _ if op.ends_with("num") => emit!(self, "{op} {}", emit!(self, "sqrt {x}")),
            _ if op.ends_with("ordered") => emit!(self, "{op} {x}, {}", self.scalar(ty.lane())),
            _ => emit!(self, "{op} {x}"),
        };
        if op.starts_with("reduce_f") {
            let all = emit!(self, "splat.{ty} {result}");
            return self.show_floats(ty, &all);
        }
        self.show(if op.starts_with('v') { Type::I8 } else { ty.lane() }, result);
    }

    fn lanes(&mut self) {
        let ty = self.any_type();
        let (x, y, lane) = (self.operand(ty), self.operand(ty), self.scalar(ty.lane()));
        let (fixed, index) = (self.rng.u32(..self.lanes), self.rng.u32(..self.count(ty) + 2));
        let index = emit!(self, "iadd_imm v0, {index}");
        let (ty, result) = match self.rng.u8(..if self.scalable { 6 } else { 12 }) {
            0 => (ty.lane(), emit!(self, "extractlane {x}, {fixed}")),
            1 => (ty.lane(), emit!(self, "extractlane_at {x}, {index}")),
            2 if !ty.is_mask() => (ty, emit!(self, "scalar_to_vector.{ty} {lane}")),
            3 if INTS[..4].contains(&ty.lane()) && !ty.is_mask() => {
                (ty, emit!(self, "step_vector.{ty}"))
            }
            2 | 4 => (ty, emit!(self, "insertlane {x}, {lane}, {fixed}")),
            3 | 5 => (ty, emit!(self, "insertlane_at {x}, {lane}, {index}")),
            _ => {
                let len = if self.rng.bool() {
                    self.lanes
                } else {
                    LENGTHS[self.rng.usize(..LENGTHS.len())]
                };
                let indices = self.indices(len);
                let ty = if ty.is_mask() { Type::mask(len) } else { ty.lane().by(len) };
                (ty.unwrap(), emit!(self, "shuffle {x}, {y}, [{indices}]"))
            }
        };
        self.show(ty, result);
    }

    /// Any indices, or ones in a pattern that a target may have an instruction for.
    fn indices(&mut self, len: u32) -> String {
        let (lanes, pattern) = (self.lanes, self.rng.u8(..8));
        let (first, range) = (self.rng.u32(..2 * lanes), lanes << self.rng.u32(..2));
        let index = |place: u32| match pattern {
            0 => first,
            1 => first + place,
            2 => first % 2 + 2 * place,
            3 => first % 2 * (lanes / 2) + place / 2 + place % 2 * lanes,
            4 => place ^ (first % lanes),
            5 => place + lanes * self.rng.u32(..2),
            _ => self.rng.u32(..2 * lanes),
        };
        (0..len).map(index).map(|index| (index % range).to_string()).collect::<Vec<_>>().join(" ")
    }

    /// Instructions that take half of a vector, or two.
    fn halves(&mut self) {
        let can_swizzle = self.lanes == 16 && !self.scalable;
        let ty = if can_swizzle && self.rng.bool() { Type::I8X16 } else { self.any_type() };
        let (x, y) = (self.operand(ty), self.operand(ty));
        let (lane, lanes, width) = (ty.lane(), self.lanes, ty.lane_bits());
        let of = |bits: u32| {
            INTS.into_iter()
                .find(|int| int.bits() == bits)
                .filter(|_| lane.is_int() && width.max(bits) <= 64)
        };
        let like = |count| if ty.is_mask() { Type::mask(count) } else { lane.by(count) };
        let half = if lanes.is_multiple_of(2) { lanes / 2 } else { 0 };
        let (result, text) = match self.rng.u8(..6) {
            0 => (like(half), format!("{} {x}", self.word("lower_lanes upper_lanes"))),
            1 => (like(2 * lanes), format!("concat_lanes {x}, {y}")),
            _ if lane == Type::F32 => (Type::F64.by(half), format!("fvpromote_low {x}")),
            _ if lane == Type::F64 => (Type::F32.by(2 * lanes), format!("fvdemote {x}")),
            2..4 if ty == Type::I8X16 => (Some(ty), format!("swizzle {x}, {y}")),
            2 | 3 => (
                of(width / 2).and_then(|int| int.by(2 * lanes)),
                format!("{} {x}, {y}", self.word("snarrow unarrow uunarrow")),
            ),
            _ => (
                of(width * 2).and_then(|int| int.by(half)),
                format!("{} {x}", self.word("swiden_low swiden_high uwiden_low uwiden_high")),
            ),
        };
        let Some(result) = self.shaped(result) else { return };
        let value = self.define(&text);
        if lane.is_float() { self.show_floats(result, &value) } else { self.show(result, value) }
    }

    fn memory(&mut self) {
        let (ty, pointers) = (self.data_type(), self.vector(Type::I64));
        let (x, y, mask) = (self.operand(ty), self.operand(ty), self.operand(self.mask_type()));
        let (address, start) = self.slot(ty);
        // Addresses that may repeat, and are null in the lanes that are masked off.
        let addresses = |this: &mut Self| {
            let (any, last) =
                (this.operand(pointers), this.splat(pointers, (1 << this.lanes.ilog2()) - 1));
            let index = emit!(this, "band {any}, {last}");
            let offsets = emit!(this, "ishl_imm {index}, {}", ty.lane().bytes().ilog2());
            let all = emit!(this, "iadd {offsets}, {}", emit!(this, "splat.{pointers} {address}"));
            emit!(this, "vselect {mask}, {all}, {}", this.splat(pointers, 0))
        };
        let stored = match self.rng.u8(..4) {
            0 => format!("store {} {x}, {address}", self.word("little big")),
            1 => format!("masked_scatter {x}, {}+4, {mask}", addresses(self)),
            _ => format!("masked_store {x}, {address}+4, {mask}"),
        };
        self.line(stored);
        if self.rng.bool() {
            self.hash_slot(ty, &start);
        }
        let loaded = match self.rng.u8(..4) {
            0 => emit!(self, "load.{ty} {} {address}", self.word("little big")),
            1 => emit!(self, "masked_gather {}+4, {mask}, {y}", addresses(self)),
            _ => emit!(self, "masked_load {address}+4, {}, {y}", self.operand(self.mask_type())),
        };
        self.hash_slot(ty, &start);
        self.show(ty, loaded);
    }

    /// An integer of any width, whose only ones may be in its upper half.
    fn condition(&mut self) -> String {
        match self.rng.u8(..5) {
            0 => emit!(self, "iconcat v0, v1"),
            1 => emit!(self, "ishl_imm v1, 32"),
            2 => emit!(self, "ireduce.{} v1", self.word("i8 i16 i32")),
            _ => self.word("v0 v1").to_owned(),
        }
    }

    fn selection(&mut self) {
        let ty = if self.rng.bool() { self.mask_type() } else { self.data_type() };
        let (x, y, mask) = (self.operand(ty), self.operand(ty), self.operand(self.mask_type()));
        let result = match self.rng.u8(..5) {
            0 => emit!(self, "select {}, {x}, {y}", self.condition()),
            1 | 2 if ty.is_mask() => emit!(self, "{} {x}, {y}", self.word("band bor bxor")),
            2 => emit!(self, "select_spectre_guard {}, {x}, {y}", self.condition()),
            3 if ty.is_mask() => emit!(self, "bnot {x}"),
            1 => emit!(self, "bitselect {}, {x}, {y}", self.operand(ty)),
            _ => emit!(self, "vselect {mask}, {x}, {y}"),
        };
        self.show(ty, result);
    }

    /// Passes vectors along edges, and then through a call.
    fn crossing(&mut self, name: &str) {
        let (ty, other) = (self.any_type(), self.any_type());
        let (x, y, z, label) =
            (self.operand(ty), self.operand(ty), self.operand(other), self.label());
        self.line(format!(
            "brif v1, block{label}({x}), block{label}({y})\nblock{label}(v{label}: {ty}):"
        ));
        if self.is_kernel() {
            return self.show(ty, format!("v{label}"));
        }
        let signature = format!("({other}, i64, {ty}, {ty}) -> {ty}, {other}");
        self.callees += &format!(
            "\nfunction %{name}_{label}{signature} {{\nblock0(v0: {other}, v1: i64, v2: {ty}, v3: {ty}):\n    return v3, v0\n}}\n"
        );
        self.declarations += &format!("    fn{label} = %{name}_{label}{signature}\n");
        let (first, second) = (self.label(), self.label());
        self.line(format!("v{first}, v{second} = call fn{label}({z}, v0, {x}, v{label})"));
        self.show(ty, format!("v{first}"));
        self.show(other, format!("v{second}"));
    }
}
