//! Programs built with `cranelift-frontend`.

use crate::Outcome;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, LibCall, MemFlagsData, Signature, SourceLoc};
use cranelift_codegen::ir::{TrapCode, Type, Value};
use cranelift_codegen::{CodegenError, Context};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use cranelift_module::default_libcall_names;
use cranelift_module::{DataDescription, FuncId, Linkage, Module, ModuleError, ModuleReloc};
use eyot::cranelift::{JITBuilder, JITModule};

pub type Test = (&'static str, fn() -> Outcome);

pub const TESTS: &[Test] = &[
    ("loops_switches_and_recursion", loops_switches_and_recursion),
    ("data_refers_to_data_and_functions", data_refers_to_data_and_functions),
    ("each_thread_has_its_own_data", each_thread_has_its_own_data),
    ("imports_are_found_in_order", imports_are_found_in_order),
    ("library_calls_have_the_hosts_names", library_calls_have_the_hosts_names),
    ("settings_are_honoured", settings_are_honoured),
    ("what_compiled_code_would_tell", what_compiled_code_would_tell),
    ("code_from_cranelift_itself_is_linked", code_from_cranelift_itself_is_linked),
    ("mistakes_leave_the_module_usable", mistakes_leave_the_module_usable),
    ("code_goes_only_when_it_is_freed", code_goes_only_when_it_is_freed),
];

fn module() -> Outcome<JITModule> {
    Ok(JITModule::new(JITBuilder::new(default_libcall_names())?))
}

fn signature(module: &JITModule, ty: Type) -> Signature {
    let mut signature = module.make_signature();
    signature.params.push(AbiParam::new(ty));
    signature.returns.push(AbiParam::new(ty));
    signature
}

/// A function from `ty` to `ty`, which returns what `body` makes of its argument.
fn build(
    module: &mut JITModule,
    ty: Type,
    body: impl FnOnce(&mut JITModule, &mut FunctionBuilder, Value) -> Value,
) -> Context {
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature = signature(module, ty);
    let mut b = FunctionBuilder::new(&mut context.func, &mut scratch);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let x = b.block_params(entry)[0];
    let result = body(module, &mut b, x);
    b.ins().return_(&[result]);
    b.seal_all_blocks();
    b.finalize(module.target_config());
    context
}

fn define(
    module: &mut JITModule,
    name: &str,
    ty: Type,
    body: impl FnOnce(&mut JITModule, &mut FunctionBuilder, Value) -> Value,
) -> Outcome<FuncId> {
    let id = module.declare_function(name, Linkage::Export, &signature(module, ty))?;
    let mut context = build(module, ty, body);
    module.define_function(id, &mut context)?;
    Ok(id)
}

fn call_named(module: &mut JITModule, b: &mut FunctionBuilder, name: &str, x: Value) -> Value {
    let signature = signature(module, b.func.dfg.value_type(x));
    let id = module.declare_function(name, Linkage::Import, &signature).unwrap();
    let callee = module.declare_func_in_func(id, b.func);
    let call = b.ins().call(callee, &[x]);
    b.inst_results(call)[0]
}

fn run<T>(module: &JITModule, id: FuncId, x: T) -> T {
    // SAFETY: each test gives the type that it built the function with.
    unsafe {
        std::mem::transmute::<*const u8, extern "C" fn(T) -> T>(module.get_finalized_function(id))(
            x,
        )
    }
}

extern "C" fn plus<const N: i64>(x: i64) -> i64 {
    x + N
}

fn loops_switches_and_recursion() -> Outcome {
    let module = &mut module()?;
    let sum = define(module, "sum of fib", I64, |module, b, n| {
        let [count, total] = [(); 2].map(|()| b.declare_var(I64));
        let [head, exit] = [(); 2].map(|()| b.create_block());
        let zero = b.ins().iconst(I64, 0);
        [count, total].into_iter().for_each(|variable| b.def_var(variable, zero));
        b.ins().jump(head, &[]);
        b.switch_to_block(head);
        let (i, before, one) = (b.use_var(count), b.use_var(total), b.ins().iconst(I64, 1));
        let fib = call_named(module, b, "fib", i);
        let (next, after) = (b.ins().iadd(i, one), b.ins().iadd(before, fib));
        b.def_var(count, next);
        b.def_var(total, after);
        let again = b.ins().icmp(IntCC::SignedLessThan, i, n);
        b.ins().brif(again, head, &[], exit, &[]);
        b.switch_to_block(exit);
        b.use_var(total)
    })?;
    define(module, "fib", I64, |module, b, n| {
        let ([small, large], mut switch) = ([(); 2].map(|()| b.create_block()), Switch::new());
        (0..2).for_each(|case| switch.set_entry(case, small));
        switch.emit(b, n, large);
        b.switch_to_block(small);
        b.ins().return_(&[n]);
        b.switch_to_block(large);
        let [x, y] = [1, 2].map(|back| {
            let back = b.ins().iconst(I64, back);
            let earlier = b.ins().isub(n, back);
            call_named(module, b, "fib", earlier)
        });
        b.ins().iadd(x, y)
    })?;
    module.finalize_definitions()?;
    let later = define(module, "later", I64, |module, b, n| call_named(module, b, "fib", n))?;
    module.finalize_definitions()?;
    assert_eq!([run(module, sum, 10i64), run(module, later, 20)], [143, 6765]);
    Ok(())
}

fn data_refers_to_data_and_functions() -> Outcome {
    let module = &mut module()?;
    let (counter, table) = (
        module.declare_anonymous_data(true, false)?,
        module.declare_data("table", Linkage::Local, false, false)?,
    );
    let bump = define(module, "bump", I64, |module, b, x| {
        let (global, flags) = (module.declare_data_in_func(table, b.func), MemFlagsData::trusted());
        let table = b.ins().symbol_value(I64, global);
        let cell = b.ins().load(I64, flags, table, 8);
        let before = b.ins().load(I64, flags, cell, 0);
        let after = b.ins().iadd(before, x);
        b.ins().store(flags, after, cell, 0);
        after
    })?;
    let mut description = DataDescription::new();
    description.define([0, 5i64].map(i64::to_le_bytes).concat().into());
    description.set_align(256);
    module.define_data(counter, &description)?;
    description.clear();
    description.define_zeroinit(16);
    let function = module.declare_func_in_data(bump, &mut description);
    description.write_function_addr(0, function);
    let data = module.declare_data_in_data(counter, &mut description);
    description.write_data_addr(8, data, 8);
    module.define_data(table, &description)?;
    module.finalize_definitions()?;

    assert_eq!([run(module, bump, 2i64), run(module, bump, 3)], [7, 10]);
    let ((counter, size), (table, _)) =
        (module.get_finalized_data(counter), module.get_finalized_data(table));
    // SAFETY: the table is two addresses.
    let fields = unsafe { *table.cast::<[*const u8; 2]>() };
    assert_eq!((counter.addr() % 256, size), (0, 16));
    assert_eq!(fields, [module.get_finalized_function(bump), counter.wrapping_add(8)]);
    Ok(())
}

fn each_thread_has_its_own_data() -> Outcome {
    let module = &mut module()?;
    let (cell, mut description) =
        (module.declare_anonymous_data(true, true)?, DataDescription::new());
    description.define(7i64.to_le_bytes().into());
    module.define_data(cell, &description)?;
    let swap = define(module, "swap", I64, |module, b, x| {
        let (global, flags) = (module.declare_data_in_func(cell, b.func), MemFlagsData::trusted());
        let cell = b.ins().tls_value(I64, global);
        let before = b.ins().load(I64, flags, cell, 0);
        b.ins().store(flags, x, cell, 0);
        before
    })?;
    module.finalize_definitions()?;
    let swap = module.function(swap).ok_or("no handle")?.typed::<fn(i64) -> i64>()?;
    // SAFETY: the function only uses its thread's cell.
    let twice = move || unsafe { [swap.call(1), swap.call(2)] };
    assert_eq!([twice(), std::thread::spawn(twice).join().unwrap()], [[7, 1]; 2]);
    Ok(())
}

fn imports_are_found_in_order() -> Outcome {
    let mut builder = JITBuilder::new(default_libcall_names())?;
    builder.symbol("given", plus::<5> as *const u8).symbols([("given", plus::<1> as *const u8)]);
    builder.symbol_lookup_fn(Box::new(|name| (name.len() == 5).then_some(plus::<10> as *const u8)));
    builder
        .symbol_lookup_fn(Box::new(|name| (name == "later").then_some(plus::<100> as *const u8)));
    let module = &mut JITModule::new(builder);
    let f = define(module, "f", I64, |module, b, x| {
        ["labs", "given", "early", "later"].iter().fold(x, |x, name| call_named(module, b, name, x))
    })?;
    let absent =
        module.declare_function("nowhere", Linkage::Preemptible, &signature(module, I64))?;
    module.finalize_definitions()?;
    assert_eq!(run(module, f, -1000i64), 1111);
    assert!(module.get_address(&absent.into()).is_null());
    Ok(())
}

fn library_calls_have_the_hosts_names() -> Outcome {
    extern "C" fn shout(to: *mut u8, byte: i32, _: usize) {
        // SAFETY: the test passes a good pointer.
        unsafe { *to = (byte as u8).to_ascii_uppercase() };
    }
    let names =
        |call| if call == LibCall::Memset { "shout".into() } else { default_libcall_names()(call) };
    let mut builder = JITBuilder::new(Box::new(names))?;
    builder.symbol("shout", shout as *const u8);
    let module = &mut JITModule::new(builder);
    // It has the name of the routine that it calls.
    let memcpy = define(module, "memcpy", I64, |module, b, to| {
        let (letter, one) =
            (b.ins().iconst(cranelift_codegen::ir::types::I8, 97), b.ins().iconst(I64, 1));
        b.call_memset(module.target_config(), to, letter, one);
        let next = b.ins().iadd(to, one);
        b.call_memcpy(module.target_config(), next, to, one);
        to
    })?;
    module.finalize_definitions()?;
    let mut text = *b"...";
    run(module, memcpy, text.as_mut_ptr());
    assert_eq!(&text, b"AA.");
    Ok(())
}

fn settings_are_honoured() -> Outcome {
    let nan = f64::from_bits(0x7ff8_0000_0000_1234);
    let flags = [
        ("enable_nan_canonicalization", "true"),
        ("log2_min_function_alignment", "9"),
        ("opt_level", "speed"),
    ];
    let module = &mut JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names())?);
    let ids = [
        define(module, "f", F64, |_, b, x| b.ins().fadd(x, x))?,
        define(module, "g", F64, |_, _, x| x)?,
    ];
    module.finalize_definitions()?;
    assert_eq!(
        ids.map(|id| run(module, id, nan).to_bits()),
        [0x7ff8_0000_0000_0000, nan.to_bits()]
    );
    assert_eq!(ids.map(|id| module.get_finalized_function(id).addr() % 512), [0, 0]);
    for (flag, why) in
        [(("speed", "true"), "speed"), (("libcall_call_conv", "preserve_all"), "cannot honour")]
    {
        let error =
            JITBuilder::with_flags(&[flag], default_libcall_names()).err().ok_or("accepted")?;
        assert!(error.to_string().contains(why), "{error}");
    }
    Ok(())
}

fn what_compiled_code_would_tell() -> Outcome {
    extern "C-unwind" fn fail(_: i64) -> i64 {
        std::panic::resume_unwind(Box::new(()))
    }
    let mut builder = JITBuilder::new(default_libcall_names())?;
    builder.symbol("collect", fail as *const u8);
    let module = &mut JITModule::new(builder);
    let f = define(module, "traced", I64, |module, b, object| {
        b.declare_value_needs_stack_map(object);
        b.set_srcloc(SourceLoc::new(77));
        b.ins().trapz(object, TrapCode::unwrap_user(3));
        b.set_srcloc(SourceLoc::default());
        call_named(module, b, "collect", object);
        object
    })?;
    let code = module.code(f).ok_or("no code")?;
    assert!(code.name() == "traced" && code.assembly()?.contains("ret"));
    assert_eq!(code.stack_maps().iter().map(|map| map.roots.len()).collect::<Vec<_>>(), [1]);
    let (size, trap) = (code.bytes().len() as u64, code.traps()[0]);
    assert_eq!((trap.code.to_string().as_str(), trap.source_position), ("user3", Some(77)));

    assert_eq!(module.eh_frame(f), None);
    module.finalize_definitions()?;
    let start = module.get_finalized_function(f).addr();
    assert_eq!(eyot::TrapSite::at(start + trap.offset as usize), Some(trap));
    let range = [start as u64, size].map(u64::to_le_bytes).concat();
    assert!(module.eh_frame(f).ok_or("no frames")?.windows(16).any(|bytes| bytes == range));
    let f = module.function(f).ok_or("no handle")?.typed::<fn(i64) -> i64>()?;
    // SAFETY: the function only calls `fail`.
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| unsafe { f.call(1) })).is_err()
    );
    Ok(())
}

fn code_from_cranelift_itself_is_linked() -> Outcome {
    let mut builder = JITBuilder::new(default_libcall_names())?;
    builder.symbol("far", plus::<1> as *const u8);
    let module = &mut JITModule::new(builder);
    define(module, "near", I64, |_, b, x| b.ins().imul(x, x))?;
    let (data, mut description) =
        (module.declare_anonymous_data(false, false)?, DataDescription::new());
    description.define(3i64.to_le_bytes().into());
    module.define_data(data, &description)?;
    let id = module.declare_anonymous_function(&signature(module, I64))?;
    let mut context = build(module, I64, |module, b, x| {
        let global = module.declare_data_in_func(data, b.func);
        let address = b.ins().symbol_value(I64, global);
        let three = b.ins().load(I64, MemFlagsData::trusted(), address, 0);
        let sum = b.ins().iadd(x, three);
        ["near", "far"].iter().fold(sum, |x, name| call_named(module, b, name, x))
    });
    let compiled =
        context.compile(module.isa(), &mut ControlPlane::default()).map_err(|e| e.inner)?.clone();
    let relocs = compiled.buffer.relocs().iter();
    let relocs: Vec<_> =
        relocs.map(|r| ModuleReloc::from_mach_reloc(r, &context.func, id)).collect();
    let error = module.define_function_bytes(id, 16, &[0; 4], &relocs).unwrap_err();
    assert!(error.to_string().contains("cannot apply"), "{error}");
    module.define_function_bytes(id, 16, compiled.code_buffer(), &relocs)?;
    module.finalize_definitions()?;
    assert_eq!(run(module, id, 4i64), 50);
    Ok(())
}

fn mistakes_leave_the_module_usable() -> Outcome {
    let module = &mut module()?;
    let f = define(module, "f", I64, |module, b, x| call_named(module, b, "missing", x))?;
    let ModuleError::Backend(error) = module.finalize_definitions().unwrap_err() else { panic!() };
    assert_eq!(error.downcast_ref().map(eyot::Error::message), Some("%missing is not defined"));

    let mut context = build(module, I64, |_, _, x| x);
    let twice = module.define_function(f, &mut context);
    assert!(matches!(twice, Err(ModuleError::DuplicateDefinition(name)) if name == "f"));
    let missing = module.declare_function("missing", Linkage::Import, &signature(module, I64))?;
    assert!(matches!(
        module.define_function(missing, &mut context),
        Err(ModuleError::InvalidImportDefinition(_))
    ));
    assert!(matches!(
        module.define_function(FuncId::from_u32(9), &mut context),
        Err(ModuleError::Undeclared(_))
    ));
    let data = module.declare_anonymous_data(false, false)?;
    assert!(module.define_data(data, &DataDescription::new()).is_err());

    module.declare_function("missing", Linkage::Local, &signature(module, I64))?;
    let mut wrong = build(module, I64, |_, b, x| b.ins().ireduce(I32, x));
    let invalid = module.define_function(missing, &mut wrong);
    assert!(matches!(invalid, Err(ModuleError::Compilation(CodegenError::Verifier(_)))));
    module.define_function(missing, &mut context)?;
    module.finalize_definitions()?;
    assert_eq!(run(module, f, 8i64), 8);
    Ok(())
}

fn code_goes_only_when_it_is_freed() -> Outcome {
    for free in [false, true] {
        let (mut module, name) = (module()?, format!("freed: {free}"));
        let f = define(&mut module, &name, I64, |_, _, x| x)?;
        module.finalize_definitions()?;
        let start = module.get_finalized_function(f).addr();
        // SAFETY: nothing is running.
        if free {
            unsafe { module.free_memory() }
        } else {
            drop(module)
        }
        assert_eq!(eyot::Jit::function_name_at(start).as_deref() == Some(&name), !free);
    }
    Ok(())
}
