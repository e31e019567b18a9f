//! The support routines of SME's ABI, which older C libraries lack. They have conventions of their
//! own, run in either mode, and change no vector register, so they are written in assembly.

use crate::target::{Feature, Target};
use std::arch::naked_asm;

/// Defines a routine.
macro_rules! routine {
    ($name:ident: $($line:literal),* $(,)?) => {
        // SAFETY: it changes only the registers that AAPCS64 lets this routine change.
        #[unsafe(naked)]
        extern "C" fn $name() {
            naked_asm!(".arch_extension sme", ".arch_extension sve", "bti c", $($line,)* "ret")
        }
    };
}

// The block is {buffer, rows, six bytes of zeros}. One that is not understood stops the program.
routine!(save:
    "mrs x16, TPIDR2_EL0", "cbz x16, 3f",
    "ldr x14, [x16, #8]", "lsr x15, x14, #16", "cbz x15, 1f", "udf #0",
    "1: ldr x16, [x16]", "cbz x16, 3f", "cbz x14, 3f",
    "2: str za[w15, 0], [x16]", "addsvl x16, x16, #1", "add x15, x15, #1", "cmp x15, x14", "b.lo 2b",
    "3:",
);
routine!(restore:
    "mrs x14, TPIDR2_EL0", "ldr x16, [x0, #8]", "orr x15, x14, x16, lsr #16", "cbz x15, 1f", "udf #0",
    "1: mov x14, x16", "ldr x16, [x0]", "cbz x16, 3f", "cbz x14, 3f",
    "2: ldr za[w15, 0], [x16]", "addsvl x16, x16, #1", "add x15, x15, #1", "cmp x15, x14", "b.lo 2b",
    "3:",
);
routine!(state: "mrs x0, SVCR", "and x0, x0, #3", "orr x0, x0, #0xc000000000000000", "mrs x1, TPIDR2_EL0");
routine!(no_state: "mov x0, #0", "mov x1, #0");
routine!(length: "cntd x0");
routine!(length_if_streaming: "mrs x0, SVCR", "and x0, x0, #1", "cbz x0, 1f", "cntd x0", "1:");
routine!(no_length: "mov x0, #0");
routine!(nothing:);

// SAFETY: as for the others.
#[unsafe(naked)]
extern "C" fn disable() {
    naked_asm!(
        ".arch_extension sme",
        "bti c",
        "stp x29, x30, [sp, #-16]!",
        "bl {save}",
        "msr TPIDR2_EL0, xzr",
        "smstop za",
        "ldp x29, x30, [sp], #16",
        "ret",
        save = sym save,
    )
}

/// The version of a routine that suits this processor.
pub(super) fn address(name: &str) -> Option<*const ()> {
    let host = Target::host().ok()?;
    let routine: extern "C" fn() = match (name, host.has(Feature::Sme)) {
        ("__arm_tpidr2_save", true) => save,
        ("__arm_tpidr2_restore", true) => restore,
        ("__arm_za_disable", true) => disable,
        ("__arm_tpidr2_save" | "__arm_tpidr2_restore" | "__arm_za_disable", false) => nothing,
        ("__arm_sme_state", true) => state,
        ("__arm_sme_state", false) => no_state,
        ("__arm_get_current_vg", _) if host.has(Feature::Sve) => length,
        ("__arm_get_current_vg", true) => length_if_streaming,
        ("__arm_get_current_vg", false) => no_length,
        _ => return None,
    };
    Some(routine as *const ())
}
