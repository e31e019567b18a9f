//! The scalar unit's rows.

use super::Table;

pub fn rows(t: &mut Table) {
    arithmetic(t);
    comparisons(t);
    t.rows("Sopp", "=", "s_nop:0 s_trap:18 s_waitcnt:12").with("EFFECT | NUMBER");
    t.rows("Sopp", "=", "s_endpgm:1 s_barrier:10").with("EFFECT");
    t.rows("Sopp", "=", "s_branch:2 s_cbranch_execz:8 s_cbranch_execnz:9").with("EFFECT | LABEL");
    t.rows("Sopp", "=", "s_cbranch_scc0:4 s_cbranch_scc1:5").with("EFFECT | LABEL | READS_SCC");
    t.rows("Sop1", "b64 = b64", "s_and_saveexec_b64:32 s_andn1_saveexec_b64:51")
        .with("EFFECT | WRITES_SCC");
    t.rows("Sop1", "b64 =", "s_getpc_b64:28");
    t.rows("Sop1", "= s.b64", "s_setpc_b64:29").with("EFFECT");
}

fn arithmetic(t: &mut Table) {
    const SCC: &str = "WRITES_SCC";
    t.rows(
        "Sop2",
        "b32 = b32 b32",
        "s_add_u32:0 s_add_i32:2 s_min_i32:6 s_min_u32:7 s_max_i32:8 s_max_u32:9 s_and_b32:12
         s_or_b32:14 s_xor_b32:16",
    )
    .with(SCC)
    .commutative();
    t.rows(
        "Sop2",
        "b32 = b32 b32",
        "s_sub_u32:1 s_sub_i32:3 s_lshl_b32:28 s_lshr_b32:30 s_ashr_i32:32",
    )
    .with(SCC);
    t.rows("Sop2", "b32 = b32 b32", "s_addc_u32:4 s_subb_u32:5").with("READS_SCC | WRITES_SCC");
    t.rows("Sop2", "b32 = b32 b32", "s_mul_i32:36 s_mul_hi_u32:44 s_mul_hi_i32:45").commutative();
    t.rows("Sop2", "b32 = b32 b32", "s_pack_ll_b32_b16:50");
    t.rows("Sop2", "b32 = b32 b32", "s_cselect_b32:10").with("READS_SCC");
    t.rows("Sop2", "b64 = b64 b64", "s_cselect_b64:11").with("READS_SCC");
    t.rows("Sop2", "b64 = b64 b64", "s_and_b64:13 s_or_b64:15 s_xor_b64:17")
        .with(SCC)
        .commutative();
    t.rows("Sop2", "b64 = b64 b64", "s_andn2_b64:19").with(SCC);
    t.rows("Sop2", "b64 = b64 b32", "s_lshl_b64:29 s_lshr_b64:31 s_ashr_i64:33").with(SCC);

    t.rows(
        "Sop1",
        "b32 = b32",
        "s_mov_b32:0 s_brev_b32:8 s_ff1_i32_b32:16 s_flbit_i32_b32:18 s_sext_i32_i8:22
         s_sext_i32_i16:23",
    );
    t.rows("Sop1", "b32 = b32", "s_not_b32:4 s_bcnt1_i32_b32:12").with(SCC);
    t.rows("Sop1", "b64 = b64", "s_mov_b64:1");
    t.rows("Sop1", "b64 = b64", "s_not_b64:5").with(SCC);
    t.rows("Sopk", "b32 =", "s_movk_i32:0").with("SIGNED");
    t.compact("s_mov_b32", "s_movk_i32");
}

fn comparisons(t: &mut Table) {
    const CONDITIONS: [&str; 6] = ["eq", "lg", "gt", "ge", "lt", "le"];
    for (ty, first, flags) in [("i32", 0, "WRITES_SCC | SIGNED"), ("u32", 6, "WRITES_SCC")] {
        t.comparisons("Sopc", "= b32 b32", ("s_cmp", ty), first, &CONDITIONS).with("WRITES_SCC");
        for (number, condition) in (first + 2..).zip(CONDITIONS) {
            let short = format!("s_cmpk_{condition}_{ty}");
            t.rows("Sopk", "= s.b32", &format!("{short}:{number}")).with(flags);
            t.compact(&format!("s_cmp_{condition}_{ty}"), &short);
        }
    }
    t.comparisons("Sopc", "= b64 b64", ("s_cmp", "u64"), 18, &["eq", "lg"]).with("WRITES_SCC");
}
