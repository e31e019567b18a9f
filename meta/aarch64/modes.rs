//! The instructions that SME's changes of mode and saves of state become.

use super::super::table::Table;

#[rustfmt::skip]
pub fn add(t: &mut Table) {
    for (name, bits, syntax) in [
        ("smstart_sm", 0xd503_437f, "smstart sm"),
        ("smstop_sm", 0xd503_427f, "smstop sm"),
        ("smstart_za", 0xd503_457f, "smstart za"),
        ("smstop_za", 0xd503_447f, "smstop za"),
        ("read_svcr", 0xd53b_4240, "mrs x{rd}, SVCR"),
        ("read_tpidr2", 0xd53b_d0a0, "mrs x{rd}, TPIDR2_EL0"),
        ("write_tpidr2", 0xd51b_d0a0, "msr TPIDR2_EL0, x{rt}"),
    ] {
        t.row(name, bits, syntax);
    }
    // `kind` is 1 to start. If `index` is not 0, it is 1 more than what bit 0 of `x` must be.
    t.pseudo("change_mode", "{kind} {index} {x}");
    t.pseudo("ask_mode", "{def}");
    t.pseudo("store_length", "{base} {offset}");
    t.pseudo("ask_length", "{base} {offset}");
    t.pseudo("commit_lazy_save", "");
    t.pseudo("reserve_lazy_save", "{early} {spare} {base} {offset}");
    t.pseudo("restore_lazy_save", "{base} {offset}");
}
