//! The rows that reach memory.

use super::Table;

const STORE: &str = "EFFECT | STORES";

pub fn rows(t: &mut Table) {
    for (number, size) in ["", "x2", "x4", "x8", "x16"].into_iter().enumerate() {
        let operands = format!("b{} = s.b64 s?.b32", 32 << number);
        t.rows("Smem", &operands, &format!("s_load_dword{size}:{number}"));
    }
    // The sources are a lane's address, a base that the wave shares, and any data. With a base,
    // the first is one word of unsigned offset. Scratch needs neither.
    for (format, address) in [("Global", "v.b64 s?.b64"), ("Scratch", "v?.b32 s?.b32")] {
        accesses(t, format, address);
    }
    accesses(t, "Flat", "v.b64 off.b64");
    atomics(t, "Global", "v.b64 s?.b64");
    atomics(t, "Flat", "v.b64 off.b64");
    t.rows("Cache", "=", "buffer_wbl2:40 buffer_inv:41").with("EFFECT");
    local(t);
}

fn accesses(t: &mut Table, format: &'static str, address: &str) {
    let space = format.to_lowercase();
    // The opcode of each size's load, and of its store.
    let sizes = [
        ("ubyte", "byte", 32, 16, 24),
        ("ushort", "short", 32, 18, 26),
        ("dword", "dword", 32, 20, 28),
        ("dwordx2", "dwordx2", 64, 21, 29),
        ("dwordx3", "dwordx3", 96, 22, 30),
        ("dwordx4", "dwordx4", 128, 23, 31),
    ];
    for (loaded, stored, bits, load, store) in sizes {
        t.rows(format, &format!("b{bits} = {address}"), &format!("{space}_load_{loaded}:{load}"));
        let row = format!("{space}_store_{stored}:{store}");
        t.rows(format, &format!("= {address} d.b{bits}"), &row).with(STORE);
    }
}

/// Each has a second row, named with `_rtn`, that gives the old value.
fn atomics(t: &mut Table, format: &'static str, address: &str) {
    let mut add = |name: &str, number: u32, bits: u32| {
        let name = format!("{}_atomic_{name}", format.to_lowercase());
        // An exchange takes the new value and then the expected one, as one tuple.
        let data = if name.contains("cmpswap") { bits * 2 } else { bits };
        t.rows(format, &format!("= {address} v.b{data}"), &format!("{name}:{number}")).with(STORE);
        let operands = format!("v.b{bits} = {address} v.b{data}");
        t.rows(format, &operands, &format!("{name}_rtn:{number}")).with(STORE);
    };
    let names = "swap cmpswap add sub smin umin smax umax and or xor";
    for (number, name) in (64..).zip(names.split(' ')) {
        add(name, number, 32);
        add(&format!("{name}_x2"), number + 32, 64);
    }
    add("add_f32", 77, 32);
    add("add_f64", 79, 64);
}

fn local(t: &mut Table) {
    t.rows("Ds", "b32 = v.b32", "ds_read_b32:54 ds_read_u8:58 ds_read_u16:60 ds_swizzle_b32:61");
    t.rows("Ds", "b64 = v.b32", "ds_read_b64:118");
    t.rows("Ds", "b96 = v.b32", "ds_read_b96:254");
    t.rows("Ds", "b128 = v.b32", "ds_read_b128:255");
    t.rows("Ds", "b64 = v.b32", "ds_read2_b32:55 ds_read2st64_b32:56").with("TWO_OFFSETS");
    t.rows("Ds", "b128 = v.b32", "ds_read2_b64:119").with("TWO_OFFSETS");
    t.rows("Ds", "= v.b32 d.b32", "ds_write_b32:13 ds_write_b8:30 ds_write_b16:31").with(STORE);
    t.rows("Ds", "= v.b32 d.b64", "ds_write_b64:77").with(STORE);
    t.rows("Ds", "= v.b32 d.b96", "ds_write_b96:222").with(STORE);
    t.rows("Ds", "= v.b32 d.b128", "ds_write_b128:223").with(STORE);
    t.rows("Ds", "= v.b32 v.b32 v.b32", "ds_write2_b32:14 ds_write2st64_b32:15")
        .with(STORE)
        .with("TWO_OFFSETS");
    t.rows("Ds", "= v.b32 v.b64 v.b64", "ds_write2_b64:78").with(STORE).with("TWO_OFFSETS");
    t.rows("Ds", "v.b32 = v.b32 v.b32", "ds_permute_b32:62 ds_bpermute_b32:63");

    let integers = "add_u:0 sub_u:1 min_i:5 max_i:6 min_u:7 max_u:8 and_b:9 or_b:10 xor_b:11";
    for (bits, first, float_add) in [(32, 0, 21), (64, 64, 92)] {
        let data = format!("v.b32 v.b{bits}");
        let integers = super::numbered(integers).map(|(name, number)| (name, first + number));
        for (name, number) in integers.chain([("add_f", float_add)]) {
            t.rows("Ds", &format!("= {data}"), &format!("ds_{name}{bits}:{number}")).with(STORE);
            let row = format!("ds_{}{bits}:{}", name.replace('_', "_rtn_"), number + 32);
            t.rows("Ds", &format!("v.b{bits} = {data}"), &row).with(STORE);
        }
        let row = format!("ds_wrxchg_rtn_b{bits}:{}", first + 45);
        t.rows("Ds", &format!("v.b{bits} = {data}"), &row).with(STORE);
        // The expected value comes before the new one.
        let row = format!("ds_cmpst_rtn_b{bits}:{}", first + 48);
        t.rows("Ds", &format!("v.b{bits} = {data} v.b{bits}"), &row).with(STORE);
    }
}
