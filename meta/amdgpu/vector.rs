//! The vector unit's rows, and the matrix core's.

use super::Table;

pub fn rows(t: &mut Table) {
    integers(t);
    floats(t);
    conversions(t);
    comparisons(t);
    packed(t);
    lanes(t);
    matrices(t);
}

fn integers(t: &mut Table) {
    t.rows(
        "Vop1",
        "b32 = b32",
        "v_mov_b32:1 v_not_b32:43 v_bfrev_b32:44 v_ffbh_u32:45 v_ffbl_b32:46",
    );
    t.rows("Vop1", "b64 = b64", "v_mov_b64:56");
    // The second source where the mask is set. They count as floats, to take `neg` and `abs`.
    t.rows("Vop2", "b32 = f32 f32 s.b64", "v_cndmask_b32:0");
    t.rows(
        "Vop2",
        "b32 = b32 b32",
        "v_add_u32:52 v_mul_u32_u24:8 v_min_i32:12 v_max_i32:13 v_min_u32:14 v_max_u32:15
         v_and_b32:19 v_or_b32:20 v_xor_b32:21",
    )
    .commutative();
    t.rows("Vop2", "b32 = b32 b32", "v_sub_u32:53 v_subrev_u32:54").mirrored();
    t.rows("Vop2", "b32 = b32 b32", "v_lshrrev_b32:16 v_ashrrev_i32:17 v_lshlrev_b32:18");
    t.rows("Vop2", "b32 s.b64 = b32 b32", "v_sub_co_u32:26 v_subrev_co_u32:27").mirrored();
    t.rows("Vop2", "b32 s.b64 = b32 b32 s.b64", "v_subb_co_u32:29 v_subbrev_co_u32:30").mirrored();
    t.rows("Vop3", "b32 = b32 b32", "v_mul_lo_u32:645 v_mul_hi_u32:646 v_mul_hi_i32:647")
        .commutative();
    t.rows("Vop3", "b32 = b32 b32", "v_bcnt_u32_b32:651");
    t.rows(
        "Vop3",
        "b32 = b32 b32 b32",
        "v_mad_u32_u24:451 v_xad_u32:499 v_add_lshl_u32:510 v_add3_u32:511 v_and_or_b32:513
         v_or3_b32:514",
    )
    .commutative();
    t.rows(
        "Vop3",
        "b32 = b32 b32 b32",
        "v_bfe_u32:456 v_bfe_i32:457 v_bfi_b32:458 v_alignbit_b32:462 v_perm_b32:493
         v_lshl_add_u32:509 v_lshl_or_b32:512",
    );
    t.rows("Vop3", "b64 s.b64 = b32 b32 b64", "v_mad_u64_u32:488 v_mad_i64_i32:489").commutative();
    // It shifts by at most 4.
    t.rows("Vop3", "b64 = b64 b32 b64", "v_lshl_add_u64:520");
    t.rows("Vop3", "b64 = b32 b64", "v_lshlrev_b64:655 v_lshrrev_b64:656 v_ashrrev_i64:657");
}

fn floats(t: &mut Table) {
    const SLOW: &str = "TRANSCENDENTAL";
    t.rows("Vop2", "f16 = f16 f16", "v_add_f16:31 v_mul_f16:34 v_max_f16:45 v_min_f16:46")
        .commutative();
    t.rows("Vop2", "f16 = f16 f16", "v_sub_f16:32 v_subrev_f16:33").mirrored();
    t.rows("Vop3", "f16 = f16 f16 f16", "v_fma_f16:518").commutative();
    t.rows("Vop1", "f16 = f16", "v_floor_f16:68 v_ceil_f16:69 v_trunc_f16:70 v_rndne_f16:71");

    t.rows("Vop2", "f32 = f32 f32", "v_add_f32:1 v_mul_f32:5 v_min_f32:10 v_max_f32:11")
        .commutative();
    t.rows("Vop2", "f32 = f32 f32", "v_sub_f32:2 v_subrev_f32:3").mirrored();
    // All four compute `a * b + c`, and take their sources in that order.
    t.rows("Vop3", "f32 = f32 f32 f32", "v_fma_f32:459").commutative();
    t.rows("Vop2", "f32 = f32 f32 v.f32", "v_fmac_f32:59").with("TIED").commutative();
    t.rows("Vop2", "f32 = f32 k.f32 v.f32", "v_fmamk_f32:23").with("SHORT_ONLY");
    t.rows("Vop2", "f32 = f32 v.f32 k.f32", "v_fmaak_f32:24").with("SHORT_ONLY").commutative();
    t.compact("v_fma_f32", "v_fmac_f32");
    t.rows("Vop3", "f32 = f32 f32 f32", "v_min3_f32:464 v_max3_f32:467 v_div_fixup_f32:478");
    t.rows("Vop3", "f32 s.b64 = f32 f32 f32", "v_div_scale_f32:480");
    t.rows("Vop3", "f32 = f32 f32 f32 vcc.b64", "v_div_fmas_f32:482");
    t.rows("Vop3", "f32 = f32 b32", "v_ldexp_f32:648");
    t.rows(
        "Vop1",
        "f32 = f32",
        "v_fract_f32:27 v_trunc_f32:28 v_ceil_f32:29 v_rndne_f32:30 v_floor_f32:31",
    );
    t.rows(
        "Vop1",
        "f32 = f32",
        "v_exp_f32:32 v_log_f32:33 v_rcp_f32:34 v_rsq_f32:36 v_sqrt_f32:39 v_sin_f32:41
         v_cos_f32:42",
    )
    .with(SLOW);

    t.rows("Vop3", "f64 = f64 f64", "v_add_f64:640 v_mul_f64:641 v_min_f64:642 v_max_f64:643")
        .commutative();
    t.rows("Vop3", "f64 = f64 f64 f64", "v_fma_f64:460").commutative();
    t.rows("Vop2", "f64 = f64 f64 v.f64", "v_fmac_f64:4").with("TIED").commutative();
    t.compact("v_fma_f64", "v_fmac_f64");
    t.rows("Vop3", "f64 = f64 f64 f64", "v_div_fixup_f64:479");
    t.rows("Vop3", "f64 s.b64 = f64 f64 f64", "v_div_scale_f64:481");
    t.rows("Vop3", "f64 = f64 f64 f64 vcc.b64", "v_div_fmas_f64:483");
    t.rows("Vop3", "f64 = f64 b32", "v_ldexp_f64:644");
    t.rows("Vop1", "f64 = f64", "v_trunc_f64:23 v_ceil_f64:24 v_rndne_f64:25 v_floor_f64:26");
    t.rows("Vop1", "f64 = f64", "v_rcp_f64:37 v_rsq_f64:38").with(SLOW);
}

fn conversions(t: &mut Table) {
    t.rows("Vop1", "b32 = f64", "v_cvt_i32_f64:3 v_cvt_u32_f64:21");
    t.rows("Vop1", "f64 = b32", "v_cvt_f64_i32:4 v_cvt_f64_u32:22");
    t.rows("Vop1", "f32 = b32", "v_cvt_f32_i32:5 v_cvt_f32_u32:6");
    t.rows("Vop1", "b32 = f32", "v_cvt_u32_f32:7 v_cvt_i32_f32:8");
    t.rows("Vop1", "f16 = f32", "v_cvt_f16_f32:10");
    t.rows("Vop1", "f32 = f16", "v_cvt_f32_f16:11");
    t.rows("Vop1", "f32 = f64", "v_cvt_f32_f64:15");
    t.rows("Vop1", "f64 = f32", "v_cvt_f64_f32:16");
}

fn comparisons(t: &mut Table) {
    let ints = ["lt", "eq", "le", "gt", "ne", "ge"];
    for (bits, first) in [(32, 193), (64, 225)] {
        let operands = format!("s.b64 = b{bits} b{bits}");
        t.comparisons("Vopc", &operands, ("v_cmp", &format!("i{bits}")), first, &ints);
        t.comparisons("Vopc", &operands, ("v_cmp", &format!("u{bits}")), first + 8, &ints);
    }
    let floats =
        ["lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];
    for (ty, first) in [("f16", 33), ("f32", 65), ("f64", 97)] {
        t.comparisons("Vopc", &format!("s.b64 = {ty} {ty}"), ("v_cmp", ty), first, &floats);
    }
}

fn packed(t: &mut Table) {
    t.rows(
        "Vop3p",
        "pk_b16 = pk_b16 pk_b16",
        "v_pk_mul_lo_u16:1 v_pk_max_i16:7 v_pk_min_i16:8 v_pk_add_u16:10 v_pk_max_u16:12
         v_pk_min_u16:13",
    )
    .commutative();
    t.rows(
        "Vop3p",
        "pk_b16 = pk_b16 pk_b16",
        "v_pk_lshlrev_b16:4 v_pk_lshrrev_b16:5 v_pk_ashrrev_i16:6 v_pk_sub_u16:11",
    );
    t.rows(
        "Vop3p",
        "pk_f16 = pk_f16 pk_f16",
        "v_pk_add_f16:15 v_pk_mul_f16:16 v_pk_min_f16:17 v_pk_max_f16:18",
    )
    .commutative();
    t.rows("Vop3p", "pk_f16 = pk_f16 pk_f16 pk_f16", "v_pk_fma_f16:14").commutative();
    t.rows("Vop3p", "pk_f32 = pk_f32 pk_f32", "v_pk_mul_f32:49 v_pk_add_f32:50").commutative();
    t.rows("Vop3p", "pk_f32 = pk_f32 pk_f32 pk_f32", "v_pk_fma_f32:48").commutative();
}

fn lanes(t: &mut Table) {
    t.rows("Vop1", "s.b32 = v.b32", "v_readfirstlane_b32:2").with("SHORT_ONLY | ONE_LANE");
    t.rows("Vop3", "s.b32 = v.b32 u.b32", "v_readlane_b32:649").with("ONE_LANE");
    t.rows("Vop3", "b32 = u.b32 u.b32 v.b32", "v_writelane_b32:650").with("TIED | ONE_LANE");
    t.rows("Vop3", "b32 = b32 b32", "v_mbcnt_lo_u32_b32:652 v_mbcnt_hi_u32_b32:653");
}

fn matrices(t: &mut Table) {
    t.rows("Vop3p", "b32 = a.b32", "v_accvgpr_read_b32:88");
    t.rows("Vop3p", "a.b32 = b32", "v_accvgpr_write_b32:89");
    t.rows("Vop1", "a.b32 = a.b32", "v_accvgpr_mov_b32:82").with("SHORT_ONLY");
    t.rows("Mfma", "b128 = d.b32 d.b32 c.b128", "v_mfma_f32_16x16x4_f32:69").passes(8);
    t.rows("Mfma", "b512 = d.b32 d.b32 c.b512", "v_mfma_f32_32x32x2_f32:68").passes(16);
    t.rows(
        "Mfma",
        "b128 = d.b64 d.b64 c.b128",
        "v_mfma_f32_16x16x16_f16:77 v_mfma_f32_16x16x16_bf16:97",
    )
    .with("NARROW_INPUTS")
    .passes(4);
    t.rows(
        "Mfma",
        "b512 = d.b64 d.b64 c.b512",
        "v_mfma_f32_32x32x8_f16:76 v_mfma_f32_32x32x8_bf16:96",
    )
    .with("NARROW_INPUTS")
    .passes(8);
}
