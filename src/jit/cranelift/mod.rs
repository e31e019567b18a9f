//! Stands in for `cranelift-jit`: Cranelift's front end builds the functions, and eyot compiles
//! and runs them. It needs the cargo feature `cranelift`.
//!
//! Change `use cranelift_jit::{JITBuilder, JITModule}` to this module, and keep the rest. The one
//! thing that it cannot do is fill a `Context`'s `compiled_code()`: read [`JITModule::code`] and
//! [`JITModule::eh_frame`] instead.
//!
//! ```
//! use cranelift_codegen::cursor::{Cursor, FuncCursor};
//! use cranelift_codegen::ir::{AbiParam, InstBuilder, types};
//! use cranelift_module::{Linkage, Module, default_libcall_names};
//! use eyot::cranelift::{JITBuilder, JITModule};
//!
//! let mut module = JITModule::new(JITBuilder::new(default_libcall_names())?);
//! let mut context = module.make_context();
//! context.func.signature.returns.push(AbiParam::new(types::I32));
//! let id = module.declare_function("answer", Linkage::Export, &context.func.signature)?;
//!
//! let block = context.func.dfg.make_block();
//! let mut cursor = FuncCursor::new(&mut context.func);
//! cursor.insert_block(block);
//! let answer = cursor.ins().iconst(types::I32, 42);
//! cursor.ins().return_(&[answer]);
//!
//! module.define_function(id, &mut context)?;
//! module.finalize_definitions()?;
//! // SAFETY: this is the function's signature.
//! let answer: extern "C" fn() -> i32 = unsafe { std::mem::transmute(module.get_finalized_function(id)) };
//! assert_eq!(answer(), 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![expect(clippy::result_large_err, reason = "the error type is Cranelift's")]

mod builder;
mod translate;

pub use builder::JITBuilder;

use super::pending::{Part, Pending};
use super::{Compiled, Jit, builtins};
use crate::ir::{Binding, Name, Reference, Visibility};
use crate::{Code, Error, Result};
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenError, Context, ir};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleDeclarations};
use cranelift_module::{ModuleError, ModuleReloc, ModuleRelocTarget, ModuleResult};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cell::Cell;

/// A [`cranelift_module::Module`] whose functions and data go into this process's memory.
///
/// As with Cranelift's, they outlive it unless you call [`free_memory`](Self::free_memory). An
/// error of eyot's arrives as [`ModuleError::Backend`], and downcasts to [`Error`].
pub struct JITModule {
    host: JITBuilder,
    /// Or why there is none.
    jit: Result<Jit>,
    declarations: ModuleDeclarations,
    pending: Pending,
    /// The part of each function that is pending.
    parts: FxHashMap<FuncId, usize>,
    functions: FxHashMap<FuncId, Compiled>,
    data_sizes: FxHashMap<DataId, usize>,
}

impl JITModule {
    /// An empty module. It writes a map for `perf` if `PERF_BUILDID_DIR` is set, as Cranelift's does.
    pub fn new(builder: JITBuilder) -> Self {
        let jit =
            builder.settings().and_then(|(target, options)| Jit::with_options(target, options));
        let is_profiled = std::env::var_os("PERF_BUILDID_DIR").is_some();
        let jit =
            jit.and_then(
                |jit| if is_profiled { jit.enable_perf_map().map(|()| jit) } else { Ok(jit) },
            );
        let (declarations, pending, parts, functions, data_sizes) = Default::default();
        Self { host: builder, jit, declarations, pending, parts, functions, data_sizes }
    }

    /// Links and publishes all that has been defined since the last call.
    ///
    /// On failure, such as a name that nothing defines, it all stays pending.
    pub fn finalize_definitions(&mut self) -> ModuleResult<()> {
        let jit = self.jit.as_ref().map_err(Error::clone)?;
        let missing = Cell::new(None);
        let look_up = |symbol: &str| {
            import(&self.host, &self.declarations, symbol).map_err(|e| missing.set(Some(e))).ok()
        };
        jit.publish_all(&mut self.pending, &look_up).map_err(|e| missing.take().unwrap_or(e))?;
        for (id, _) in self.parts.drain() {
            self.functions.insert(id, jit.function(&translate::symbol(&id.into()).0)?);
        }
        Ok(())
    }

    /// Where a function starts.
    ///
    /// # Panics
    /// If it has not been defined and finalised. [`function`](Self::function) does not panic.
    pub fn get_finalized_function(&self, func_id: FuncId) -> *const u8 {
        self.function(func_id).expect("the function must be defined and finalized").address()
    }

    /// Where data starts, and its size.
    ///
    /// # Panics
    /// If it has not been defined and finalised.
    pub fn get_finalized_data(&self, data_id: DataId) -> (*const u8, usize) {
        let size = self.data_sizes.get(&data_id).expect("the data must be defined");
        (self.get_address(&data_id.into()), *size)
    }

    /// The address that compiled code gets for a finalised definition, an import or a library call.
    ///
    /// # Panics
    /// If it is none of those.
    pub fn get_address(&self, name: &ModuleRelocTarget) -> *const u8 {
        let (symbol, offset) = translate::symbol(name);
        let address = self.jit().and_then(|jit| jit.address(&symbol)).or_else(|_| {
            import(&self.host, &self.declarations, &symbol).map(std::ptr::with_exposed_provenance)
        });
        address.unwrap_or_else(|error| panic!("{error}")).wrapping_offset(offset as isize)
    }

    /// Frees all functions and data, but for what a [handle](Self::function) keeps alive.
    ///
    /// # Safety
    /// None of it is running, and no address from the module will be used again.
    pub unsafe fn free_memory(mut self) {
        self.jit = Err(Error::invalid("the module has been freed"));
    }

    /// What `compiled_code()` would have told of a function, from when it is defined: its
    /// [size](Code::bytes), [assembly](Code::assembly), [traps](Code::traps),
    /// [stack maps](Code::stack_maps) and [handlers](Code::call_sites).
    pub fn code(&self, func_id: FuncId) -> Option<&Code> {
        match self.parts.get(&func_id).map(|&index| &self.pending.parts[index]) {
            Some(Part::Function(code, _)) => Some(code),
            _ => self.function(func_id).map(Compiled::code),
        }
    }

    /// A finalised function's unwind data, as a whole `.eh_frame` table with absolute addresses.
    /// The system's unwinder has it already.
    pub fn eh_frame(&self, func_id: FuncId) -> Option<Vec<u8>> {
        let function = self.function(func_id)?;
        Some(super::unwind::table_of(function.code(), function.address().addr()))
    }

    /// A handle to a finalised function, which can be called without a `transmute`.
    pub fn function(&self, func_id: FuncId) -> Option<&Compiled> {
        self.functions.get(&func_id)
    }

    /// As [`Jit::enable_gdb`].
    pub fn enable_gdb(&self) -> Result<()> {
        self.jit()?.enable_gdb()
    }

    fn jit(&self) -> Result<&Jit> {
        self.jit.as_ref().map_err(Error::clone)
    }

    /// The declared name of what is about to be defined.
    fn claim(&self, id: ModuleRelocTarget, is_defined: bool) -> ModuleResult<String> {
        let (symbol, _) = translate::symbol(&id);
        match declared(&self.declarations, &symbol) {
            None => Err(ModuleError::Undeclared(symbol.to_string())),
            Some((name, Linkage::Import)) => Err(ModuleError::InvalidImportDefinition(name.into())),
            Some((name, _)) if is_defined => Err(ModuleError::DuplicateDefinition(name.into())),
            Some((name, _)) => Ok(name.into()),
        }
    }

    /// `fields` are those of code that was compiled elsewhere.
    fn add_function(
        &mut self,
        id: FuncId,
        name: &str,
        mut code: Code,
        fields: Option<Vec<Reference>>,
    ) -> Result<()> {
        // Cranelift lets a call's signature differ from its callee's.
        code.callees.clear();
        // Nothing here is redefined, so calls may as well be direct.
        let binding = Binding::default().with_visibility(Visibility::Hidden);
        let index = self.pending.parts.len();
        self.pending.add(&Default::default(), [(code, &binding)], &crate::ir::Module::new())?;
        if let Part::Function(code, _) = &mut self.pending.parts[index] {
            code.name = name.into();
        }
        self.pending.foreign.extend(fields.map(|fields| (index, fields)));
        self.parts.insert(id, index);
        Ok(())
    }
}

/// The name and linkage of the declaration that a symbol such as `u0:7` stands for.
fn declared<'a>(all: &'a ModuleDeclarations, symbol: &str) -> Option<(Cow<'a, str>, Linkage)> {
    let (namespace, index) = symbol.split_once(':')?;
    let index: u32 = index.parse().ok()?;
    let is_within = |(count, _): (usize, _)| (index as usize) < count;
    match namespace {
        "u0" if is_within(all.get_functions().size_hint()) => {
            let id = FuncId::from_u32(index);
            Some((all.get_function_decl(id).linkage_name(id), all.get_function_decl(id).linkage))
        }
        "u1" if is_within(all.get_data_objects().size_hint()) => {
            let id = DataId::from_u32(index);
            Some((all.get_data_decl(id).linkage_name(id), all.get_data_decl(id).linkage))
        }
        _ => None,
    }
}

/// The host's address for a symbol that the module has not defined.
fn import(host: &JITBuilder, declarations: &ModuleDeclarations, symbol: &str) -> Result<usize> {
    let (name, fallback) = match declared(declarations, symbol) {
        Some((name, linkage)) => {
            let absent = (linkage == Linkage::Preemptible).then_some(0);
            (name.clone(), builtins::address(&name).or(absent))
        }
        None => (host.spelling(symbol).into(), builtins::address(symbol)),
    };
    host.look_up(&name).or(fallback).ok_or_else(|| {
        Error::undefined(Name(&name))
            .help("define it before finalizing, or give it to `JITBuilder::symbol`")
    })
}

impl Module for JITModule {
    fn isa(&self) -> &dyn TargetIsa {
        &*self.host.isa
    }

    fn declarations(&self) -> &ModuleDeclarations {
        &self.declarations
    }

    fn declare_function(
        &mut self,
        name: &str,
        linkage: Linkage,
        signature: &ir::Signature,
    ) -> ModuleResult<FuncId> {
        Ok(self.declarations.declare_function(name, linkage, signature)?.0)
    }

    fn declare_anonymous_function(&mut self, signature: &ir::Signature) -> ModuleResult<FuncId> {
        self.declarations.declare_anonymous_function(signature)
    }

    fn declare_data(
        &mut self,
        name: &str,
        linkage: Linkage,
        writable: bool,
        tls: bool,
    ) -> ModuleResult<DataId> {
        Ok(self.declarations.declare_data(name, linkage, writable, tls)?.0)
    }

    fn declare_anonymous_data(&mut self, writable: bool, tls: bool) -> ModuleResult<DataId> {
        self.declarations.declare_anonymous_data(writable, tls)
    }

    fn define_function_with_control_plane(
        &mut self,
        id: FuncId,
        context: &mut Context,
        _: &mut ControlPlane,
    ) -> ModuleResult<()> {
        let name = self.claim(id.into(), self.code(id).is_some())?;
        let func = translate::function(id, &mut context.func).map_err(|error| {
            // eyot verifies all that it reads. Cranelift's verifier only puts a fault in its terms.
            match context.verify(self.isa()) {
                Err(faults) => CodegenError::Verifier(faults).into(),
                Ok(()) => ModuleError::from(error),
            }
        })?;
        let code = self.jit()?.generate(&func)?;
        Ok(self.add_function(id, &name, code, None)?)
    }

    fn define_function_bytes(
        &mut self,
        id: FuncId,
        alignment: u64,
        bytes: &[u8],
        relocs: &[ModuleReloc],
    ) -> ModuleResult<()> {
        let name = self.claim(id.into(), self.code(id).is_some())?;
        let (code, fields) =
            translate::machine_code((id, self.jit()?.target), alignment, bytes, relocs)?;
        Ok(self.add_function(id, &name, code, Some(fields))?)
    }

    fn define_data(&mut self, id: DataId, description: &DataDescription) -> ModuleResult<()> {
        self.claim(id.into(), self.data_sizes.contains_key(&id))?;
        let data = translate::data(id, self.declarations.get_data_decl(id), description)?;
        let (size, mut module) = (data.size as usize, crate::ir::Module::new());
        module.add_data(data, Binding::default());
        self.pending.add(&Default::default(), [], &module)?;
        self.data_sizes.insert(id, size);
        Ok(())
    }
}

impl Drop for JITModule {
    /// Leaves the functions and data in place for ever.
    fn drop(&mut self) {
        if let Ok(jit) = &self.jit {
            // What a name held stays held.
            jit.store().symbols = Default::default();
            std::mem::forget(jit.store.clone());
        }
    }
}

impl From<Error> for ModuleError {
    fn from(error: Error) -> Self {
        Self::Backend(error.into())
    }
}

const _: () = {
    const fn sendable<T: Send>() {}
    sendable::<JITModule>();
};
