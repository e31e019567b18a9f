//! Each of the emulator's checks fires on a faulty kernel, and not on the same kernel mended.

use super::{Llvm, Result, ensure, with_llvm};
use eyot::gpu::{Argument, Emulator, Grid};
use libtest_mimic::Trial;

/// The message, and code in which `{a|b}` is `a` if faulty and `b` if mended. `/` ends a line.
///
/// It starts with s[2:3] pointing at 256 bytes and v1 = 4 * lane, and has 8 VGPRs for itself.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("reads s4 while a load is pending on lgkmcnt", "s_load_dword s4, s[2:3] / {|s_waitcnt lgkmcnt(0)} / s_mov_b32 s5, s4"),
    ("overwrites s4 while", "s_load_dword s4, s[2:3] / {|s_waitcnt lgkmcnt(0)} / s_mov_b32 s4, 0"),
    ("reads s4 while", "s_load_dword s4, s[2:3] / s_load_dword s5, s[2:3] / s_waitcnt lgkmcnt({1|0}) / s_mov_b32 s6, s4"),
    ("reads v2 while a load is pending on vmcnt", "global_load_dword v2, v1, s[2:3] / global_load_dword v3, v1, s[2:3] / s_waitcnt vmcnt({2|1}) / v_mov_b32 v4, v2"),
    ("overwrites v3 while", "global_load_dwordx2 v[2:3], v0, s[2:3] / s_waitcnt {lgkmcnt|vmcnt}(0) / v_mov_b32 v3, 0"),
    ("reads v2 while a load is pending on lgkmcnt", "ds_read_b32 v2, v1 / s_load_dword s4, s[2:3] / s_waitcnt lgkmcnt({1|0}) / v_mov_b32 v4, v2"),
    ("reads v2 while a load is pending on lgkmcnt", "v_mov_b64 v[4:5], s[2:3] / flat_load_dword v2, v[4:5] / s_waitcnt vmcnt(0) {|lgkmcnt(0)} / v_mov_b32 v3, v2"),
    ("did not wait for its store", "ds_write_b32 v1, v1 / {|s_waitcnt lgkmcnt(0)} / s_barrier / ds_read_b32 v2, v1"),
    ("through the scalar cache", "global_store_dword v1, v1, s[2:3] / s_waitcnt vmcnt(0) / {s_load_dword s4,|global_load_dword v2, v1,} s[2:3]"),

    ("reads vcc after 1 of the 2", "v_cmp_eq_u32 vcc, 0, v1 / s_nop {0|1} / v_cndmask_b32 v2, v0, v1, vcc"),
    ("reads s4 after 3 of the 4", "v_readfirstlane_b32 s4, v1 / s_nop {2|3} / v_readlane_b32 s5, v1, s4"),
    ("reads vcc after 3 of the 4", "v_cmp_eq_u32 vcc, 0, v1 / s_nop {2|3} / v_div_fmas_f32 v2, v1, v1, v1"),
    ("reads s4 after 4 of the 5", "v_readfirstlane_b32 s4, v1 / s_nop {3|4} / scratch_load_dword v2, off, s4"),
    ("reads exec after 4 of the 5", "v_cmpx_le_u32 vcc, 0, v1 / s_nop {3|4} / v_mov_b32 v2, v1 row_shr:1"),
    ("reads exec after 3 of the 4", "v_cmpx_le_u32 vcc, 0, v1 / s_nop {2|3} / v_readlane_b32 s4, v1, 0"),
    ("reads v2 after 0 of the 1", "v_mov_b32 v2, 0 / {|s_nop 0} / v_readfirstlane_b32 s4, v2"),
    ("reads v2 after 1 of the 2", "v_mov_b32 v2, 0 / s_nop {0|1} / v_mov_b32 v3, v2 row_shr:1"),
    ("reads v2 after 1 of the 2", "v_mov_b32 v2, 0 / s_nop {0|1} / v_mfma_f32_16x16x4_f32 a[0:3], v2, v1, 0"),
    ("reads v2 after 0 of the 1", "v_rcp_f32 v2, v1 / {v_mov_b32|v_sqrt_f32} v3, v2"),
    ("reads v2 after 0 of the 1", "v_mov_b32_sdwa v2, v1 dst_sel:{WORD_1|DWORD} / v_mov_b32 v3, v2"),
    ("reads v2 after 0 of the 1", "v_pk_add_f16 v2, v1, v1 / {|s_nop 0} / v_mov_b32 v3, v2"),
    ("overwrites v5 after 1 of the 2", "global_store_dwordx4 v0, v[4:7], s[2:3] / s_nop {0|1} / v_mov_b32 v5, 0"),
    ("reads a0 after 6 of the 7", "v_mfma_f32_16x16x16_f16 a[0:3], v[2:3], v[2:3], 0 / s_nop {5|6} / v_accvgpr_read_b32 v4, a0"),
    ("overwrites v4 after 9 of the 10", "v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, 0 / s_nop {8|9} / v_mov_b32 v4, 0"),
    ("reads a2 after 0 of the 8", "v_mfma_f32_16x16x4_f32 a[0:3], v1, v1, 0 / v_mfma_f32_16x16x4_f32 a[4:7], v1, v1, a[{2:5|0:3}]"),
    ("overwrites a4 after 2 of the 3", "v_mfma_f32_16x16x16_f16 a[0:3], v[2:3], v[2:3], a[4:7] / s_nop {1|2} / v_accvgpr_write_b32 a4, 0"),
    ("overwrites its own source s2", "s_load_dword s4, s[2:3] / {|s_nop 0} / s_load_dword s2, s[2:3]"),
    ("overwrites its own source v1", "global_load_dword v2, v1, s[2:3] / {|s_nop 0} / global_load_dword v1, v0, s[2:3]"),

    ("uses v8, but the descriptor grants 8 VGPRs", "v_mov_b32 v{8|7}, 0"),
    ("uses a8, but the descriptor grants 8 AGPRs", "v_accvgpr_write_b32 a{8|7}, 0"),
    ("uses s10, but the descriptor grants 10 SGPRs", "s_mov_b32 s{10|9}, 0"),
    ("at offset 256 of the group's LDS, which has 256", "ds_read_b32 v2, v1 offset:{4|0}"),
    ("at offset 16 of the lane's scratch, which has 16", "scratch_store_dword off, v1, off offset:{16|12}"),
    ("at offset 253 of argument 0, which has 256", "global_load_dword v2, v1, s[2:3] offset:{1|0}"),
    ("at offset -4 of argument 0", "global_store_dword v1, v1, s[2:3] offset:{-4|0}"),
    ("at offset 16 of the kernel's arguments", "s_load_dword s4, s[0:1], {16|4}"),
    ("the kernel's arguments, which is read-only", "global_store_byte v0, v0, s[{0:1|2:3}]"),
    ("where there is no memory", "{s_mov_b32 s3, 0|} / global_load_dword v2, v1, s[2:3]"),
    ("aligned to 4 bytes", "global_atomic_add v{0|1}, v1, s[2:3]"),

    // The assembler refuses these faults, so they are written as numbers.
    ("more than one value on the constant bus", ".long 0xd1010002, {0x602|0x402}"),
    ("has a literal, which its encoding cannot hold", ".long 0xd1010002, {0x202ff|0x20280}"),
    ("cannot start at v3", ".long {0x7e067080|0x7e047080}"),
    ("which the emulator does not know", "{s_sendmsg 1|}"),
    ("leaves the kernel's code", "s_branch {1|0}"),
    ("traps", "{s_trap 2|}"),
    ("emulated steps is more than the limit of 1000", "s_branch {-1|0}"),
];

fn kernel(name: &str, code: &str) -> String {
    format!(
        ".text\n.globl {name}\n.p2align 8\n.type {name}, @function\n{name}:
         s_load_dwordx2 s[2:3], s[0:1], 0\nv_and_b32 v0, 63, v0\nv_lshlrev_b32 v1, 2, v0
         s_waitcnt lgkmcnt(0)\ns_nop 4\n{}\ns_endpgm\n.size {name}, . - {name}
         .rodata\n.p2align 6\n.amdhsa_kernel {name}
         .amdhsa_group_segment_fixed_size 256\n.amdhsa_private_segment_fixed_size 16
         .amdhsa_enable_private_segment 1\n.amdhsa_kernarg_size 8
         .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_float_denorm_mode_32 3
         .amdhsa_next_free_vgpr 16\n.amdhsa_accum_offset 8\n.amdhsa_next_free_sgpr 10
         .end_amdhsa_kernel\n",
        code.replace('/', "\n")
    )
}

fn metadata(name: &str) -> String {
    format!(
        "  - {{ .name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 8, \
         .kernarg_segment_align: 8, .group_segment_fixed_size: 256, \
         .private_segment_fixed_size: 16, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 16, \
         .max_flat_workgroup_size: 128, .args: [{{ .offset: 0, .size: 8, .value_kind: global_buffer }}] }}\n"
    )
}

/// Kernels `faulty0`, `mended0` and so on.
fn code_object(llvm: &Llvm) -> Result<Vec<u8>> {
    let (mut text, mut note) = (String::new(), String::new());
    for (index, (_, code)) in CASES.iter().enumerate() {
        let [before, faulty, mended, after] = code.split(['{', '|', '}']).collect::<Vec<_>>()[..]
        else {
            return Err(format!("`{code}` needs one choice").into());
        };
        for (name, choice) in
            [(format!("faulty{index}"), faulty), (format!("mended{index}"), mended)]
        {
            text += &kernel(&name, &format!("{before}{choice}{after}"));
            note += &metadata(&name);
        }
    }
    llvm.build(&format!(
        "{text}.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n{note}...\n.end_amdgpu_metadata\n"
    ))
}

fn fails_with<T>(ended: eyot::Result<T>, message: &str) -> Result {
    let found = ended.err().map_or("no error".to_owned(), |error| error.to_string());
    ensure(found.contains(message), format!("expected `{message}`, but got: {found}"))
}

fn launch(emulator: &mut Emulator, name: &str, size: u32) -> eyot::Result<()> {
    emulator.launch(name, &Grid::new([1; 3], [size, 1, 1]), &mut [Argument::Buffer(&mut [0; 256])])
}

fn faulty_code(llvm: &Llvm) -> Result {
    let mut emulator = Emulator::load(&code_object(llvm)?)?.with_step_limit(1000);
    for (index, (message, code)) in CASES.iter().enumerate() {
        fails_with(launch(&mut emulator, &format!("faulty{index}"), 128), message)?;
        launch(&mut emulator, &format!("mended{index}"), 128)
            .map_err(|e| format!("{code}: {e}"))?;
    }
    Ok(())
}

fn faulty_launches(llvm: &Llvm) -> Result {
    let emulator = &mut Emulator::load(&code_object(llvm)?)?;
    fails_with(launch(emulator, "mendd0", 1), "did you mean `mended0`?")?;
    fails_with(launch(emulator, "mended0", 0), "the grid is empty")?;
    fails_with(launch(emulator, "mended0", 129), "limit of 128")?;
    let grid = Grid::new([1; 3], [1; 3]);
    fails_with(emulator.launch("mended0", &grid, &mut []), "has 1 parameter, not 0")?;
    let number = || [Argument::Value(7i32.into())];
    fails_with(emulator.launch("mended0", &grid, &mut number()), "does not fit a `global_buffer`")?;
    fails_with(
        emulator.launch("mended0", &grid.with_lds(65281), &mut number()),
        "65537 bytes of LDS",
    )
}

/// A damaged file is an error or still runs, and never a panic.
fn damaged_files(llvm: &Llvm) -> Result {
    let bytes = llvm.build(&std::fs::read_to_string("filetests/amdgpu/kernels/reduce_lds.ll")?)?;
    fails_with(Emulator::load(&bytes[..100]), "no loadable code object")?;
    let mut other = bytes.clone();
    other[48] = 0x3f;
    fails_with(Emulator::load(&other), "not gfx942")?;
    let (mut rng, mut refusals) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..400 {
        let mut bytes = bytes.clone();
        (0..4).for_each(|_| *rng.choice(&mut bytes).unwrap() ^= 1 << rng.u8(..8));
        let (mut sums, mut x, one) = ([0; 4], [0; 4], || Argument::Value(1i32.into()));
        let args = &mut [Argument::Buffer(&mut sums), Argument::Buffer(&mut x), one(), one()];
        let run = |it: Emulator| {
            it.with_step_limit(300).launch("reduce_lds", &Grid::new([1; 3], [1; 3]), args)
        };
        refusals += usize::from(Emulator::load(&bytes).and_then(run).is_err());
    }
    ensure((1..400).contains(&refusals), format!("{refusals} were refused"))
}

pub fn trials() -> Vec<Trial> {
    vec![
        with_llvm("rejections::faulty_code", "llvm-mc", faulty_code),
        with_llvm("rejections::faulty_launches", "llvm-mc", faulty_launches),
        with_llvm("rejections::damaged_files", "llc", damaged_files),
    ]
}
