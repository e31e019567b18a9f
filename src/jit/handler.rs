//! An entry point for compiled code to call, which hands a Rust function all the registers.

use super::Registers;

/// Rust code that runs at a site and sees the registers there.
///
/// Give [`entry`](Self::entry) to the `Jit` as the callee of a patchpoint, a statepoint or a guard,
/// in the C or the `anyreg` convention.
///
/// ```
/// use eyot::{Handler, Jit, Registers, Site};
///
/// struct Report;
/// impl Handler for Report {
///     fn handle(registers: &mut Registers) {
///         let Some(site) = Site::returning_to(registers.pc()) else { return };
///         // SAFETY: the thread is stopped at this site.
///         let values: Vec<_> = unsafe { registers.values(site.map()) }.collect();
///         println!("site {}: {values:?}", site.map().id);
///     }
/// }
///
/// let jit = Jit::new()?;
/// jit.define_symbol("report", Report::entry())?;
/// # Ok::<(), eyot::Error>(())
/// ```
pub trait Handler: Sized {
    /// Gets the registers as they were at the call, with the return address as their `pc`.
    ///
    /// The thread goes on with the registers as this leaves them, so set a result here. Only the
    /// scratch registers, RVV's registers and what SVE has beyond NEON are lost. A panic aborts.
    ///
    /// Whoever calls the compiled code vouches that it can go on with those registers.
    fn handle(registers: &mut Registers);

    /// The address to call. It may be null where the `Jit` does not run.
    fn entry() -> *const u8 {
        #[cfg(all(unix, any(target_arch = "riscv64", target_arch = "aarch64")))]
        return host::capture::<Self> as *const u8;
        #[cfg(all(unix, target_arch = "x86_64"))]
        return match std::arch::is_x86_feature_detected!("avx") {
            true => host::capture::<Self, 1> as *const u8,
            false => host::capture::<Self, 0> as *const u8,
        };
        #[allow(unreachable_code)]
        std::ptr::null()
    }
}

#[cfg(all(unix, any(target_arch = "riscv64", target_arch = "aarch64", target_arch = "x86_64")))]
mod host {
    use super::{Handler, Registers};
    use std::arch::naked_asm;

    extern "C" fn handle<H: Handler>(registers: &mut Registers) {
        H::handle(registers);
    }

    /// `Registers` lies at the stack pointer: integers at 0, floats at 256 and the pc at 512.
    // SAFETY: the code keeps the C convention, and changes registers only as the handler asks.
    #[cfg(target_arch = "riscv64")]
    #[unsafe(naked)]
    pub extern "C" fn capture<H: Handler>() {
        naked_asm!(
            ".option push",
            ".option arch, +d",
            ".cfi_startproc",
            "addi sp, sp, -528",
            ".cfi_def_cfa_offset 528",
            "addi t6, sp, 528",
            "sd t6, 16(sp)",
            "sd ra, 512(sp)",
            ".cfi_offset ra, -16",
            ".irp n, 0,1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "sd x\\n, \\n*8(sp)",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "fsd f\\n, 256+\\n*8(sp)",
            ".endr",
            "mv a0, sp",
            "call {handle}",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "fld f\\n, 256+\\n*8(sp)",
            ".endr",
            ".irp n, 1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29",
            "ld x\\n, \\n*8(sp)",
            ".endr",
            "ld t6, 512(sp)",
            "ld sp, 16(sp)",
            "jr t6",
            ".cfi_endproc",
            ".option pop",
            handle = sym handle::<H>,
        )
    }

    /// As on RISC-V. The whole vector registers follow at 528.
    // SAFETY: the code keeps the C convention, and changes registers only as the handler asks.
    #[cfg(target_arch = "aarch64")]
    #[unsafe(naked)]
    pub extern "C" fn capture<H: Handler>() {
        naked_asm!(
            ".cfi_startproc",
            "hint #34", // bti c
            "sub sp, sp, #1040",
            ".cfi_def_cfa_offset 1040",
            "add x16, sp, #1040",
            "str x16, [sp, #248]",
            "str x30, [sp, #512]",
            ".cfi_offset x30, -528",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30",
            "str x\\n, [sp, #\\n*8]",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "str d\\n, [sp, #256+\\n*8]",
            "str q\\n, [sp, #528+\\n*16]",
            ".endr",
            "mov x0, sp",
            "bl {handle}",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "ldr x16, [sp, #256+\\n*8]",
            "str x16, [sp, #528+\\n*16]",
            "ldr q\\n, [sp, #528+\\n*16]",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,19,20,21,22,23,24,25,26,27,28,29,30",
            "ldr x\\n, [sp, #\\n*8]",
            ".endr",
            "ldr x17, [sp, #512]",
            "ldr x16, [sp, #248]",
            "mov sp, x16",
            "ret x17",
            ".cfi_endproc",
            handle = sym handle::<H>,
        )
    }

    /// As on AArch64, with 32 bytes for each vector register. The integers are in DWARF's order,
    /// and the return address is on the stack.
    // SAFETY: the code keeps the C convention, and changes registers only as the handler asks.
    #[cfg(target_arch = "x86_64")]
    #[unsafe(naked)]
    pub extern "C" fn capture<H: Handler, const AVX: u8>() {
        naked_asm!(
            ".cfi_startproc",
            "sub rsp, 1048",
            ".cfi_def_cfa_offset 1056",
            ".set .Lat, 0",
            ".irp r, rax,rdx,rcx,rbx,rsi,rdi,rbp,rsp,r8,r9,r10,r11,r12,r13,r14,r15",
            "mov [rsp + .Lat], \\r",
            ".set .Lat, .Lat + 8",
            ".endr",
            "add qword ptr [rsp + 56], 1056",
            "mov r11, [rsp + 1048]",
            "mov [rsp + 512], r11",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            ".if {avx}",
            "vmovups [rsp + 528 + \\n*32], ymm\\n",
            ".else",
            "movups [rsp + 528 + \\n*32], xmm\\n",
            ".endif",
            "mov r11, [rsp + 528 + \\n*32]",
            "mov [rsp + 256 + \\n*8], r11",
            // `Registers` has room for twice as many, and all of it must be initialised.
            "mov qword ptr [rsp + 128 + \\n*8], 0",
            "mov qword ptr [rsp + 384 + \\n*8], 0",
            ".endr",
            ".if {avx}",
            "vzeroupper",
            ".endif",
            "mov rdi, rsp",
            "call {handle}",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            "mov r11, [rsp + 256 + \\n*8]",
            "mov [rsp + 528 + \\n*32], r11",
            ".if {avx}",
            "vmovups ymm\\n, [rsp + 528 + \\n*32]",
            ".else",
            "movups xmm\\n, [rsp + 528 + \\n*32]",
            ".endif",
            ".endr",
            ".set .Lat, 0",
            ".irp r, rax,rdx,rcx,rbx,rsi,rdi,rbp,r11,r8,r9,r10,r11,r12,r13,r14,r15",
            "mov \\r, [rsp + .Lat]",
            ".set .Lat, .Lat + 8",
            ".endr",
            "mov r11, [rsp + 512]",
            "mov rsp, [rsp + 56]",
            "push r11",
            "ret",
            ".cfi_endproc",
            avx = const AVX,
            handle = sym handle::<H>,
        )
    }
}
