//! Where arguments and results go.

use crate::ir::{CallConv, Param, Purpose, Signature, Stacking, Type};
use crate::limits;
use regalloc2::{PReg, RegClass};
use std::ops::Range;

/// A target's C convention, as data. Registers are hardware numbers.
pub(crate) struct Convention {
    pub int_args: Range<usize>,
    pub float_args: Range<usize>,
    /// The integer registers for arguments and for results, if they are not in order of number.
    /// `int_args` then counts places in these lists.
    pub int_order: Option<[&'static [u8]; 2]>,
    /// Of the third class, for results too, and which types go in them.
    pub vector_args: Range<usize>,
    pub is_third_class: fn(Type) -> bool,
    /// The registers that a function keeps whole if it has scalable parameters or results.
    pub scalable_kept: [u32; 3],
    /// How many of the argument registers may hold results. `tail` functions use them all.
    pub results: ResultRegisters,
    pub llvm_results: ResultRegisters,
    /// The register for an `sret` pointer, unless it is an ordinary argument.
    pub struct_return: Option<usize>,
    /// Whether a function gives that pointer back as its result.
    pub returns_struct_address: bool,
    /// The register in which a variadic callee is told how many float registers hold arguments.
    pub float_count: Option<usize>,
    /// Whether floats go on to the integer registers when their own run out, and go there anyway
    /// if they are `f128` or extra arguments.
    pub floats_overflow_to_ints: bool,
    /// Whether any `i128` starts at an even register, and so is never half on the stack. One that
    /// is an extra argument does too, unless pairs are kept whole.
    pub even_pairs: bool,
    /// Whether an `i128` goes all on the stack if only one register is left, which a later
    /// argument may then take.
    pub keeps_pairs_whole: bool,
    /// Whether an array goes all in registers, or else packed on the stack.
    pub keeps_arrays_whole: bool,
    /// Whether a structure by value lies among the stack's arguments, or is passed by address.
    pub structures_on_stack: bool,
    /// Whether the receiver may rely on `uext` and `sext`.
    pub trusts_extension: bool,
    /// Whether a vector of up to 64 bits travels as an `f64`, with integer lanes widened to fill it.
    pub short_vectors_as_doubles: bool,
    /// Whether a vector of one lane travels as that scalar, even where there are vector registers.
    pub lone_lanes_as_scalars: bool,
    pub va_list: VaList,
}

/// The most integer registers, float registers, and both together.
#[derive(Clone, Copy)]
pub(crate) struct ResultRegisters(pub usize, pub usize, pub usize);

/// What C's `va_list` is. `isle/legalize/stack.isle` has the layouts.
#[derive(Clone, Copy)]
pub(crate) enum VaList {
    Pointer,
    Aapcs,
    SystemV,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Reg(PReg),
    /// Bytes above the stack pointer at the call.
    Stack(u32),
}

/// Hands out places in order.
pub(crate) struct Places<'a> {
    convention: &'a Convention,
    ints: Range<usize>,
    floats: Range<usize>,
    vectors: Range<usize>,
    stack: u32,
    /// How many members of an array are still to be packed.
    packed: u32,
    /// How many halves of an `i128` are still to pass over the free register.
    passed_over: u32,
    int_order: Option<&'static [u8]>,
}

impl Places<'_> {
    /// The place of the next parameter or result of a flat signature.
    #[inline]
    pub fn next(&mut self, param: Param) -> Place {
        if param.stacking == Stacking::Always {
            (self.ints.start, self.floats.start) = (self.ints.end, self.floats.end);
        }
        if param.purpose != Purpose::Normal
            && let Some(place) = self.start_special(param)
        {
            return place;
        }
        if self.passed_over > 0 {
            self.passed_over -= 1;
            return self.on_stack(8, 8);
        }
        let (free, class) = self.registers_for(param.ty);
        if let Some(nth) = free.next() {
            let order = self.int_order.filter(|_| class == RegClass::Int);
            return Place::Reg(PReg::new(order.map_or(nth, |order| order[nth].into()), class));
        }
        let is_packed = self.packed > 0 || param.stacking == Stacking::Packed;
        let size = param.ty.bytes().max(if is_packed { 1 } else { 8 });
        self.packed = self.packed.saturating_sub(1);
        self.on_stack(size, size)
    }

    #[inline]
    fn registers_for(&mut self, ty: Type) -> (&mut Range<usize>, RegClass) {
        match ty {
            _ if ty.is_int() => (&mut self.ints, RegClass::Int),
            _ if (self.convention.is_third_class)(ty) => (&mut self.vectors, RegClass::Vector),
            _ => (&mut self.floats, RegClass::Float),
        }
    }

    /// Gives the place of a parameter with a purpose, or else gets ready to place it as any other.
    fn start_special(&mut self, param: Param) -> Option<Place> {
        let convention = self.convention;
        match param.purpose {
            Purpose::StructReturn => {
                return convention
                    .struct_return
                    .map(|reg| Place::Reg(PReg::new(reg, RegClass::Int)));
            }
            Purpose::ByValue { size, align } if convention.structures_on_stack => {
                return Some(self.on_stack(size.max(8), 8.max(1 << align)));
            }
            Purpose::LowHalf { even_register } => {
                if even_register {
                    self.ints.start = self.ints.start.next_multiple_of(2);
                }
                // Apple splits no pair either, and leaves the last register unused.
                if param.stacking == Stacking::Packed && self.ints.len() == 1 {
                    self.ints.start = self.ints.end;
                }
                if self.ints.len() <= usize::from(convention.keeps_pairs_whole) {
                    self.on_stack(0, 16);
                    self.passed_over = 2;
                }
            }
            // An array of narrow integers is no more than its members.
            Purpose::Array { len, align } if convention.keeps_arrays_whole => {
                let (free, class) = self.registers_for(param.ty);
                if free.len() < len as usize && (class != RegClass::Int || param.ty == Type::I64) {
                    free.start = free.end;
                    let is_natural = param.stacking == Stacking::Packed && align <= 3;
                    self.on_stack(0, if is_natural { 1 } else { 1 << align.clamp(3, 4) });
                    self.packed = len;
                }
            }
            _ => {}
        }
        None
    }

    /// Stops growing just past the limit on frames, which is checked later.
    fn on_stack(&mut self, size: u32, align: u32) -> Place {
        let start = self.stack.next_multiple_of(align);
        self.stack = (start + size).min(limits::FRAME.most as u32 + 1);
        Place::Stack(start)
    }

    /// Where the next argument on the stack would go.
    pub fn stack_end(&self) -> u32 {
        self.stack.next_multiple_of(8)
    }

    /// The size of the arguments on the stack so far, as the stack pointer moves for them.
    pub fn stack_bytes(&self) -> u32 {
        self.stack.next_multiple_of(16)
    }

    /// How many integer and float argument registers are left.
    pub fn free_registers(&self) -> [usize; 2] {
        [self.ints.len(), self.floats.len()]
    }
}

impl Convention {
    pub fn places(&self) -> Places<'_> {
        let (ints, floats) = (self.int_args.clone(), self.float_args.clone());
        Places {
            convention: self,
            ints,
            floats,
            vectors: self.vector_args.clone(),
            stack: 0,
            packed: 0,
            passed_over: 0,
            int_order: self.int_order.map(|[arguments, _]| arguments),
        }
    }

    pub fn result_places(&self) -> Places<'_> {
        Places { int_order: self.int_order.map(|[_, results]| results), ..self.places() }
    }

    /// Whether the result of a function is the address that it was given for a structure.
    #[inline]
    pub fn returns_address(&self, signature: &Signature) -> bool {
        let is_given = || signature.params.iter().any(|p| p.purpose == Purpose::StructReturn);
        self.returns_struct_address
            && signature.conv != CallConv::Tail
            && (self.returns_in_memory(signature) || (signature.results.is_empty() && is_given()))
    }

    /// Whether a function with this flat signature keeps `scalable_kept` for its caller.
    pub fn keeps_scalable(&self, signature: &Signature) -> bool {
        signature.conv != CallConv::Tail && signature.has_scalable()
    }

    /// What is left after the parameters of a flat signature.
    pub fn places_after(&self, signature: &Signature) -> Places<'_> {
        let mut places = self.places();
        for &param in &signature.params {
            places.next(param);
        }
        places
    }

    /// Whether a value of this type travels as two integers.
    #[inline]
    fn splits(&self, ty: Type) -> bool {
        ty == Type::I128 || (ty == Type::F128 && self.floats_overflow_to_ints)
    }

    /// Whether the results are written, all of them and laid out as a C structure, through a
    /// hidden first parameter.
    pub fn returns_in_memory(&self, signature: &Signature) -> bool {
        let (mut ints, mut floats, mut vectors) = (0, 0, 0);
        for result in &signature.results {
            match result.ty {
                ty if self.splits(ty) => ints += 2,
                ty if ty.is_int() => ints += 1,
                ty if (self.is_third_class)(ty) => vectors += 1,
                _ => floats += 1,
            }
        }
        let ResultRegisters(most_ints, most_floats, most) = match signature.conv {
            CallConv::Tail => {
                ResultRegisters(self.int_args.len(), self.float_args.len(), usize::MAX)
            }
            CallConv::Llvm => self.llvm_results,
            _ if signature.results.iter().any(|result| result.ty.is_scalable()) => {
                self.llvm_results
            }
            _ => self.results,
        };
        ints > most_ints
            || floats > most_floats
            || ints + floats > most
            || vectors > self.vector_args.len()
    }

    /// Rewrites a signature so that each parameter and result fills one register or stack slot,
    /// and has the type of the register file that it travels in.
    pub fn flatten(&self, signature: &mut Signature) {
        let returns_address = signature.conv != CallConv::AnyReg && self.returns_address(signature);
        self.flatten_values(signature);
        signature.results.extend(returns_address.then_some(Param::new(Type::I64)));
    }

    fn flatten_values(&self, signature: &mut Signature) {
        let in_memory = self.returns_in_memory(signature);
        let params = &signature.params;
        let crowded =
            params.len() > self.float_args.len() && params.iter().any(|p| p.ty.is_float());
        let wide = params.iter().chain(&signature.results).any(|param| self.splits(param.ty));
        if !(in_memory || crowded || wide || signature.fixed.is_some() || signature.has_scalable())
            || signature.conv == CallConv::AnyReg
        {
            return;
        }
        let params = std::mem::take(&mut signature.params);
        let results = std::mem::take(&mut signature.results);
        if !in_memory {
            signature
                .results
                .extend(results.into_iter().flat_map(|r| self.halves(r, Purpose::Normal)));
        }
        let (fixed, mut places) = (signature.fixed, self.places());
        let extra = |index: usize| fixed.is_some_and(|fixed| index >= fixed as usize);
        let params = params.into_iter().enumerate().map(|(index, param)| (param, extra(index)));
        for (param, extra) in
            in_memory.then_some((Param::struct_return(), false)).into_iter().chain(params)
        {
            let even_register = self.even_pairs || (extra && !self.keeps_pairs_whole);
            for mut part in self.halves(param, Purpose::LowHalf { even_register }) {
                let displaced = extra || (places.floats.is_empty() && !places.ints.is_empty());
                if self.floats_overflow_to_ints && displaced && part.ty.is_float() {
                    part.ty = part.ty.as_int();
                }
                // The caller's copy could not outlast a tail call.
                let by_address = part.ty.is_scalable() && signature.conv != CallConv::Tail;
                if by_address && places.registers_for(part.ty).0.clone().next().is_none() {
                    part.ty = Type::I64;
                }
                places.next(part);
                signature.params.push(part);
            }
            if !extra {
                signature.fixed = fixed.and(Some(signature.params.len() as u32));
            }
        }
    }

    /// The parameter itself, or its two halves.
    fn halves(&self, param: Param, low: Purpose) -> impl Iterator<Item = Param> + use<> {
        let (half, wide) = (Param::new(Type::I64), self.splits(param.ty));
        [if wide { Param { purpose: low, ..half } } else { param }]
            .into_iter()
            .chain(wide.then_some(half))
    }
}
