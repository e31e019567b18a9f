//! Turns variables and aliases into the module's data, and reads the lists that LLVM reserves.

use super::attributes::alignment;
use super::constants::Constant;
use super::literals::low_mask;
use super::operators::{Cast, IntOp, Operator};
use super::symbols::{Kind, SymbolId};
use super::types::{AddressSpace, Ty};
use super::{Parser, unsupported};
use crate::ir::{Alias, Data, Hook, Linkage, Reference};
use crate::{Error, Result, limits};

/// `plus - minus + offset`: all that a linker can work out.
#[derive(Clone, Copy, Default)]
struct Sum {
    plus: Option<SymbolId>,
    minus: Option<SymbolId>,
    offset: i64,
}

impl Sum {
    /// The sum whose low `bits` bits are those of a constant.
    fn of(constant: &Constant<'_>, ty: Ty, bits: u64) -> Option<Self> {
        let (operator, operands) = match constant {
            _ if ty.int_bits().is_some_and(|width| u64::from(width) < bits) => return None,
            &Constant::Address(symbol, offset) => {
                return Some(Self { plus: Some(symbol), minus: None, offset });
            }
            Constant::Expression(operator, operands) => (*operator, operands),
            _ => return Some(Self { offset: constant.bits()? as i64, ..Self::default() }),
        };
        let term = |index: usize| Self::of(&operands[index].1, operands[index].0, bits);
        let (x, y) = match operator {
            Operator::Cast(Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr | Cast::Bitcast) => {
                return term(0);
            }
            Operator::Int(IntOp::Add) => (term(0)?, term(1)?),
            Operator::Int(IntOp::Sub) => {
                let Self { plus, minus, offset } = term(1)?;
                (term(0)?, Self { plus: minus, minus: plus, offset: offset.wrapping_neg() })
            }
            _ => return None,
        };
        if x.plus.and(y.plus).or(x.minus.and(y.minus)).is_some() {
            return None;
        }
        let offset = x.offset.wrapping_add(y.offset);
        Some(Self { plus: x.plus.or(y.plus), minus: x.minus.or(y.minus), offset })
    }
}

impl<'a> Parser<'a> {
    /// Reads one of the lists such as `llvm.used`, whose initialiser is next.
    pub fn reserved_list(&mut self, id: SymbolId, ty: Ty) -> Result<()> {
        let name = self.symbols[id].symbol.clone();
        let items = match self.constant(ty)? {
            Constant::List(items) => items,
            _ => Vec::new(),
        };
        let malformed = || Error::invalid(format!("an item of @{name} is not of the usual form"));
        for item in &items {
            match (&*name, item) {
                ("llvm.used", &Constant::Address(kept, _)) => {
                    self.symbols[kept].binding.retain = true
                }
                ("llvm.global_ctors" | "llvm.global_dtors", Constant::List(fields)) => {
                    let (priority, function) = match &fields[..] {
                        [_, Constant::Zero, ..] => continue,
                        [priority, Constant::Address(function, 0), ..] => (priority, *function),
                        _ => return Err(malformed()),
                    };
                    let priority = priority.bits().ok_or_else(malformed)? as u32;
                    let hook = Hook { priority, function: self.symbols[function].symbol.clone() };
                    match &*name {
                        "llvm.global_ctors" => self.module.constructors.push(hook),
                        _ => self.module.destructors.push(hook),
                    }
                }
                ("llvm.used" | "llvm.global_ctors" | "llvm.global_dtors", _) => {
                    item.bits().ok_or_else(malformed)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A variable in local memory is no data of the module: each kernel gives it a place.
    pub fn check_local_variable(&mut self, id: SymbolId) -> Result<()> {
        let global = &self.symbols[id];
        if self.types.address_space(global.pointer) != Some(AddressSpace::Local) {
            return Err(unsupported("a variable in private memory").help("use `alloca`"));
        }
        global.definition.inspect(|&contents| self.text.go_to(contents));
        if global.definition.is_some() && !matches!(self.text.word(), "undef" | "poison") {
            return Err(unsupported(format_args!("an initialiser for @{} in LDS", global.name))
                .help("make it `undef`, and store to it in the kernel"));
        }
        Ok(())
    }

    /// Defines a variable, whose initialiser is next.
    pub fn variable(
        &mut self,
        id: SymbolId,
        ty: Ty,
        constant: bool,
        align: Option<u64>,
    ) -> Result<()> {
        let (layout, global) = (self.types.layout(ty)?, &self.symbols[id]);
        if layout.scalable {
            return Err(Error::invalid("a variable cannot have a scalable type"));
        }
        // LLVM gives a large variable 16 bytes if nothing is said, and its optimiser counts on that.
        let roomy = layout.size > 16 && global.binding.section.is_none();
        let mut data = Data {
            name: global.symbol.clone(),
            size: layout.size,
            align: alignment(align.unwrap_or(layout.align.max(if roomy { 16 } else { 1 })))?,
            bytes: Vec::new(),
            writable: !constant || global.thread_local,
            thread_local: global.thread_local,
            references: Vec::new(),
            line: global.start.line,
        };
        let contents = self.constant(ty)?;
        self.write(&mut data, 0, ty, &contents)?;
        let binding = self.symbols[id].binding.clone();
        if binding.linkage == Linkage::Common
            && !(data.bytes.is_empty() && data.references.is_empty())
        {
            return Err(Error::invalid("a `common` variable must start as zeros"));
        }
        if let Constant::List(items) = &contents
            && self.symbols.has_block_addresses()
            && (binding.linkage, data.writable) == (Linkage::Local, false)
            && data.size == 8 * items.len() as u64
        {
            let numbers = (0..).zip(items).map(|(nth, item)| {
                item.bits().filter(|_| self.types.member(ty, nth).is_ok_and(|it| it.ty == Ty::PTR))
            });
            let numbers = numbers.collect::<Option<Vec<_>>>();
            self.symbols.block_tables.extend(numbers.map(|numbers| (data.name.clone(), numbers)));
        }
        self.module.data.push((data, binding));
        Ok(())
    }

    fn write(&mut self, data: &mut Data, at: u64, ty: Ty, constant: &Constant<'a>) -> Result<()> {
        match constant {
            Constant::Zero => Ok(()),
            Constant::Bytes(bytes) => self.put(data, at, bytes),
            Constant::Bits(bits) => self.write_bits(data, 0, at, ty, *bits),
            Constant::List(_) | Constant::Splat(_) if self.types.lanes(ty).is_some() => {
                self.write_lanes(data, at, ty, constant)
            }
            Constant::List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                let member = self.types.member(ty, index as u64)?;
                self.write(data, at + member.offset, member.ty, item)
            }),
            _ => self.write_reference(data, at, ty, constant),
        }
    }

    /// A vector's lanes are packed, with no bits between them.
    fn write_lanes(
        &mut self,
        data: &mut Data,
        at: u64,
        ty: Ty,
        vector: &Constant<'a>,
    ) -> Result<()> {
        self.types.ir(ty)?;
        let lane = self.types.lane(ty);
        let width = self.types.bits(lane);
        for index in 0..self.types.bits(ty) / width {
            let item = match vector {
                Constant::List(items) => &items[index as usize],
                Constant::Splat(item) => item,
                _ => vector,
            };
            let (at, shift) = (at + index * width / 8, index * width % 8);
            match item.bits() {
                Some(bits) => self.write_bits(data, shift, at, lane, bits)?,
                None => self.write_reference(data, at, lane, item)?,
            }
        }
        Ok(())
    }

    fn write_bits(
        &mut self,
        data: &mut Data,
        shift: u64,
        at: u64,
        ty: Ty,
        bits: u128,
    ) -> Result<()> {
        let mut bytes = [0; 17];
        bytes[..16].copy_from_slice(&(bits << shift).to_le_bytes());
        bytes[16] = (bits >> 120 << shift >> 8) as u8;
        self.put(data, at, &bytes[..(shift + self.types.bits(ty)).div_ceil(8) as usize])
    }

    /// Sets the ones of `bytes` in the data, which need hold nothing after its last one.
    fn put(&mut self, data: &mut Data, at: u64, bytes: &[u8]) -> Result<()> {
        let Some(last) = bytes.iter().rposition(|&byte| byte != 0) else { return Ok(()) };
        let (start, end) = (at as usize, at as usize + last + 1);
        if end > data.bytes.len() {
            self.data_bytes += end - data.bytes.len();
            limits::INITIALISED.check(self.data_bytes)?;
            data.bytes.resize(end, 0);
        }
        data.bytes[start..end].iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
        Ok(())
    }

    fn write_reference(
        &mut self,
        data: &mut Data,
        at: u64,
        ty: Ty,
        value: &Constant<'a>,
    ) -> Result<()> {
        let refusal = || {
            unsupported("an initialiser that a linker cannot work out").help(
                "it may hold an address plus a number, or in 32 or 64 bits the distance from the \
                 variable itself to an address",
            )
        };
        let bits = self.types.bits(ty);
        let sum = Sum::of(value, ty, bits).filter(|_| self.types.lanes(ty).is_none());
        let Sum { plus, minus, offset } = sum.ok_or_else(refusal)?;
        let (target, relative) = match (plus, minus, bits) {
            (_, _, ..=64) if plus == minus => {
                let bits = offset as u128 & low_mask(bits as u32);
                return self.write_bits(data, 0, at, ty, bits);
            }
            (Some(target), None, 64) => (target, false),
            (Some(target), Some(base), 32 | 64) if self.symbols[base].symbol == data.name => {
                (target, true)
            }
            _ => return Err(refusal()),
        };
        let target = &self.symbols[target];
        if target.thread_local {
            let message =
                format!("the address of the thread-local @{} is not constant", target.name);
            return Err(Error::invalid(message));
        }
        let offset = if bits == 32 { offset as i32 as i64 } else { offset };
        let addend = offset.wrapping_add(if relative { at as i64 } else { 0 });
        let (symbol, bytes) = (target.symbol.clone(), (bits / 8) as u8);
        data.references.push(Reference { offset: at, symbol, addend, bytes, relative });
        Ok(())
    }

    /// Defines an alias as a place in what is not itself an alias.
    pub fn alias(&mut self, id: SymbolId, ty: Ty) -> Result<()> {
        let (mut target, mut offset) = (id, 0i64);
        for _ in 0..limits::NESTING.most {
            let Some((next, more)) = self.aliasee(target)? else { break };
            (target, offset) = (next, offset.wrapping_add(more));
            let (own, found) = (&self.symbols[id], &self.symbols[target]);
            if found.definition.is_some() && !matches!(found.kind, Kind::Alias { .. }) {
                let size = self.types.layout(ty).map_or(0, |layout| layout.size);
                let alias =
                    Alias { name: own.symbol.clone(), target: found.symbol.clone(), offset, size };
                self.module.aliases.push((alias, own.binding.clone()));
                return Ok(());
            }
        }
        Err(Error::invalid("an alias must lead to a function or variable that this module defines"))
    }

    /// The address that an alias names. Its text is read once, however many others lead through it.
    fn aliasee(&mut self, id: SymbolId) -> Result<Option<(SymbolId, i64)>> {
        let Some(written) = self.symbols[id].definition else { return Ok(None) };
        if !self.symbols.aliasees.contains_key(&id) {
            self.text.go_to(written);
            if let Constant::Address(target, offset) = self.constant(Ty::PTR)? {
                self.symbols.aliasees.insert(id, (target, offset));
            }
        }
        Ok(self.symbols.aliasees.get(&id).copied())
    }
}
