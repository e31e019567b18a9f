//! libgcc's unwinder walks our frames, by our table and by the one that llvm-mc makes.

use crate::assembly::assemble;
use crate::linking::{Mode, Toolchain};
use crate::support::llvm;
use crate::{LEVELS, Machine, context};
use eyot::object::Object;
use libtest_mimic::Trial;

pub fn trials(machine: Machine) -> Vec<Trial> {
    // Each has clang's flags, and something that the assembly must then hold.
    let mut variants = vec![
        ("plain", "-fomit-frame-pointer", ".cfi_offset"),
        ("frame_pointers", "-fno-omit-frame-pointer -fstack-clash-protection", ".cfi_def_cfa"),
    ];
    if machine.name == "aarch64" {
        variants.push(("key_a", "-mbranch-protection=pac-ret", ".cfi_negate_ra_state"));
        variants.push(("key_b", "-mbranch-protection=pac-ret+leaf+b-key", ".cfi_b_key_frame"));
    }
    let trial = |(name, flags, directive): (&str, &'static str, &'static str)| {
        let tools = [llvm("clang"), llvm("llvm-mc")];
        Toolchain::trial_with(
            machine,
            &format!("unwinding::{name}"),
            tools,
            move |gcc, [clang, mc]| {
                let module =
                    machine.read_c(&clang, include_str!("frames.c"), &format!("-O1 {flags}"))?;
                let target = machine.target("")?;
                let [quick, speed] =
                    LEVELS.map(|l| Object::from_module(&module, &mut context(target, l)));
                let (quick, speed) = (quick?, speed?);
                let text = speed.assembly()?;
                assert!(text.contains(directive), "{text}");
                let abi: &[&str] = if machine.name == "riscv64" {
                    &["-mattr=+d,+c", "-target-abi=lp64d"]
                } else {
                    &[]
                };
                let objects = [quick.elf()?, speed.elf()?, assemble(machine, &mc, &text, abi)?];
                gcc.run_each(Mode::Static, include_str!("unwinding.c"), &objects)
            },
        )
    };
    variants.into_iter().map(trial).collect()
}
