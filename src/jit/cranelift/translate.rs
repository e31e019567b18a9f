//! Cranelift's functions, data and relocations in eyot's terms.
//!
//! A definition's symbol is what CLIF calls it, such as `u0:7`. So one that the program has named
//! `floor` is not taken for the library routine.

use super::builder::c_name;
use crate::code::{Relocation, RelocationKind};
use crate::ir::{Data, Function, Reference, Signature, Symbol};
use crate::{Code, Error, Result, Target, limits};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{self, UserFuncName};
use cranelift_codegen::write::{FuncWriter, PlainWriter, decorate_function};
use cranelift_module::{DataDeclaration, DataDescription, DataId, FuncId, Init};
use cranelift_module::{ModuleReloc, ModuleRelocTarget};
use std::{fmt, mem};

/// A target's symbol, and its offset from there.
pub(super) fn symbol(target: &ModuleRelocTarget) -> (Symbol, i64) {
    match *target {
        ModuleRelocTarget::User { namespace, index } => (format!("u{namespace}:{index}").into(), 0),
        ModuleRelocTarget::LibCall(call) => (c_name(call).into(), 0),
        ModuleRelocTarget::KnownSymbol(known) => (known.to_string().into(), 0),
        ModuleRelocTarget::FunctionOffset(id, offset) => (symbol(&id.into()).0, offset.into()),
    }
}

/// Goes by way of text, so that the adapter means by CLIF exactly what the reader does.
pub(super) fn function(id: FuncId, func: &mut ir::Function) -> Result<Function> {
    let name = mem::replace(&mut func.name, UserFuncName::user(0, id.as_u32()));
    let (tags, mut text) = (mem::take(&mut func.debug_tags), String::new());
    let written = decorate_function(&mut Writer, &mut text, func);
    (func.name, func.debug_tags) = (name, tags);
    written.map_err(|_| Error::invalid("Cranelift cannot print the function"))?;
    let mut read = crate::clif::read(&text).map_err(|error| error.with_source("CLIF", &text))?;
    read.pop().ok_or_else(|| Error::internal("the function was printed as nothing"))
}

/// Mends what Cranelift prints in a way that cannot be read back: the name of a symbol, and the
/// description of a region.
struct Writer;

impl FuncWriter for Writer {
    fn write_block_header(
        &mut self,
        w: &mut dyn fmt::Write,
        func: &ir::Function,
        block: ir::Block,
        indent: usize,
    ) -> fmt::Result {
        PlainWriter.write_block_header(w, func, block, indent)
    }

    fn write_instruction(
        &mut self,
        w: &mut dyn fmt::Write,
        func: &ir::Function,
        aliases: &SecondaryMap<ir::Value, Vec<ir::Value>>,
        inst: ir::Inst,
        _: usize,
    ) -> fmt::Result {
        PlainWriter.write_instruction(w, func, aliases, inst, 0)
    }

    fn write_entity_definition(
        &mut self,
        w: &mut dyn fmt::Write,
        func: &ir::Function,
        entity: AnyEntity,
        value: &dyn fmt::Display,
    ) -> fmt::Result {
        match entity {
            AnyEntity::AliasRegion(region) => {
                writeln!(w, "{entity} = {} \"\"", func.dfg.alias_regions[region].user_id)
            }
            AnyEntity::GlobalValue(global)
                if let ir::GlobalValueData::Symbol { name, offset, colocated, tls } =
                    &func.global_values[global] =>
            {
                let colocated = if *colocated { "colocated " } else { "" };
                let tls = if *tls { "tls " } else { "" };
                let (name, offset) = (name.display(Some(&func.params)), offset.bits());
                writeln!(w, "{entity} = symbol {colocated}{tls}{name}{offset:+}")
            }
            _ => writeln!(w, "{entity} = {value}"),
        }
    }
}

pub(super) fn data(id: DataId, declared: &DataDeclaration, from: &DataDescription) -> Result<Data> {
    let (name, _) = symbol(&id.into());
    let mut data = match &from.init {
        Init::Uninitialized => {
            return Err(Error::invalid("the data has no contents")
                .help("call `define` or `define_zeroinit` on its description"));
        }
        Init::Zeros { size } => Data::zeroed(&name, *size as u64),
        Init::Bytes { contents } => Data::new(&name, &contents[..]),
    };
    data.align = alignment(from.align.unwrap_or(8))?;
    (data.writable, data.thread_local) = (declared.writable || declared.tls, declared.tls);
    data.references = from.all_relocs(Reloc::Abs8).map(|reloc| field(&reloc, 8)).collect();
    Ok(data)
}

fn alignment(bytes: u64) -> Result<u32> {
    limits::DATA_ALIGNMENT.check(bytes)?;
    Ok(bytes.next_power_of_two() as u32)
}

/// An address of eight bytes, or a distance of four.
fn field(reloc: &ModuleReloc, bytes: u8) -> Reference {
    let (symbol, offset) = symbol(&reloc.name);
    let addend = reloc.addend.wrapping_add(offset);
    Reference { offset: reloc.offset.into(), symbol, addend, bytes, relative: bytes == 4 }
}

/// Code that was compiled elsewhere, and the fields in it that hold addresses.
pub(super) fn machine_code(
    (id, target): (FuncId, Target),
    align: u64,
    bytes: &[u8],
    relocs: &[ModuleReloc],
) -> Result<(Code, Vec<Reference>)> {
    limits::CODE.check(bytes.len())?;
    let mut code =
        Code::empty(&Function::new(symbol(&id.into()).0, Signature::new(&[], &[])), target);
    (code.bytes, code.text_len, code.align) = (bytes.into(), bytes.len() as u32, alignment(align)?);
    let (facts, mut fields) = (crate::target::backend::link(target.arch()).facts(), Vec::new());
    let mut relocs: Vec<_> = relocs.iter().collect();
    relocs.sort_by_key(|reloc| reloc.offset);
    let mut relocs = relocs.into_iter().peekable();
    while let Some(reloc) = relocs.next() {
        let (kind, offset) = (reloc.kind, reloc.offset);
        let refuse =
            || Error::unsupported(format!("cannot apply the {kind} relocation at offset {offset}"));
        let mut pairs_with =
            |low| relocs.next_if(|r| (r.kind, r.offset) == (low, offset.wrapping_add(4))).is_some();
        // x86-64's is of the distance after a call's first byte, and counts from its end.
        let (kind, before, bias) = match kind {
            Reloc::Abs8 | Reloc::X86PCRel4 => {
                let field = field(reloc, if kind == Reloc::Abs8 { 8 } else { 4 });
                bytes
                    .get(offset as usize..offset as usize + usize::from(field.bytes))
                    .ok_or_else(refuse)?;
                fields.push(field);
                continue;
            }
            Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => (RelocationKind::Call, 1, 4),
            Reloc::Arm64Call | Reloc::RiscvCallPlt => (RelocationKind::Call, 0, 0),
            Reloc::Aarch64AdrPrelPgHi21 if pairs_with(Reloc::Aarch64AddAbsLo12Nc) => {
                (RelocationKind::Address, 0, 0)
            }
            Reloc::RiscvPCRelHi20 if pairs_with(Reloc::RiscvPCRelLo12I) => {
                (RelocationKind::Address, 0, 0)
            }
            _ => return Err(refuse()),
        };
        let Reference { symbol, addend, .. } = field(reloc, 8);
        let fits = |&start: &u32| start as usize + facts.len(kind) <= bytes.len();
        let offset = offset.checked_sub(before).filter(fits).ok_or_else(refuse)?;
        let addend = addend.wrapping_add(bias).try_into().map_err(|_| refuse())?;
        code.relocations.push(Relocation { offset, kind, symbol, addend });
    }
    Ok((code, fields))
}
