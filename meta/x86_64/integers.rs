//! Integer and control instructions.

use super::notation::Families;

pub fn add(t: &mut Families) {
    moves(t);
    arithmetic(t);
    tests(t);
    shifts(t);
    bits(t);
    control(t);
}

fn moves(t: &mut Families) {
    t.one("mov", "=reg:s rm:s", "mov# os =8Bw reverse=89w");
    t.one("mov_store", "m reg:s", "mov# os =89w");
    t.one("mov_store_imm", "m iz", "mov# os =C7w /0");
    t.one("mov_imm", "=op:s iz", "mov# bwl os =B0|=B8|=B8");
    t.one("mov_signed", "=r iz", "movq q W =C7 /0");
    t.one("movabs", "=op iq", "movabsq W =B8");
    let extensions = [
        "movzb# wlq os 0F =B6 rm:b",
        "movzw# lq os 0F =B7 rm:w",
        "movsb# wlq os 0F =BE rm:b",
        "movsw# lq os 0F =BF rm:w",
        "movsl# q os =63 rm:l",
    ];
    t.many("extend", "=reg:s rm", "Extend", extensions);
    t.one("lea", "=reg:s m", "lea# lq os =8D");
    t.one("setcc", "=r:b cc", "set 0F =90 /0");
    t.one("cmov", "+reg:s rm:s cc", "cmov wlq os 0F =40");
    t.one("push", "op", "pushq =50");
    t.one("pop", "=op", "popq =58");

    // An exchange with memory is locked without the prefix.
    t.one("xchg", "+reg:s m", "xchg# os =87w");
    t.one("xadd", "m +reg:s", "xadd# lock os 0F =C1w");
    t.one("cmpxchg", "=rax m reg:s rax", "cmpxchg# lock os 0F =B1w");
    // It has too many registers to list, so only an expansion may use it.
    t.one("cmpxchg16b", "m", "cmpxchg16b lock W 0F =C7 /1");
}

fn arithmetic(t: &mut Families) {
    // Each has a block of eight opcodes, and a digit that is the block's number.
    let alu = |words: &dyn Fn(usize, usize) -> String| {
        let names = ["add", "or", "adc", "sbb", "and", "sub", "xor"].into_iter().enumerate();
        names.map(|(n, name)| format!("{name}# os {}", words(n, 8 * n))).collect::<Vec<_>>()
    };
    let to_register = alu(&|_, op| format!("={:02X}w reverse={:02X}w", op + 3, op + 1));
    t.many("alu", "+reg:s rm:s", "Alu", to_register);
    let with_number = alu(&|n, op| format!("=81w /{n} byte=83 acc={:02X}w", op + 5));
    t.many("alu_imm", "+r:s iz", "Alu", &with_number);
    t.many("alu_memory_imm", "m iz", "Alu", &with_number);
    let to_memory = alu(&|_, op| format!("={:02X}w", op + 1));
    t.many("alu_memory", "m reg:s", "Alu", &to_memory);
    t.many("locked_alu", "m reg:s", "Alu", to_memory.iter().map(|it| format!("{it} lock")));

    let unary = ["inc# os =FFw /0", "dec# os =FFw /1", "not# os =F7w /2", "neg# os =F7w /3"];
    t.many("unary", "+r:s", "Unary", unary);

    t.one("imul", "+reg:s rm:s", "imul# wlq os 0F =AF");
    t.one("imul_imm", "=reg:s rm:s iz", "imul# wlq os =69 byte=6B");
    let wide = ["mul# wlq os =F7 /4", "imul# wlq os =F7 /5"];
    t.many("multiply", "=rax =rdx rax rm:s", "Multiply", wide);
    let divisions = ["div# wlq os =F7 /6", "idiv# wlq os =F7 /7"];
    t.many("divide", "=rax =rdx rax rdx r:s", "Divide", divisions);
    t.one("sign_fill", "=rdx rax", "cwtd|cltd|cqto wlq os =99");
}

fn tests(t: &mut Families) {
    t.one("cmp", "reg:s rm:s", "cmp# os =3Bw reverse=39w").sets_flags();
    t.one("cmp_memory", "m reg:s", "cmp# os =39w").sets_flags();
    t.one("cmp_imm", "rm:s iz", "cmp# os =81w /7 byte=83 acc=3Dw").sets_flags();
    t.one("test", "rm:s reg:s", "test# os =85w").sets_flags();
    t.one("test_imm", "rm:s iz", "test# os =F7w /0 acc=A9w").sets_flags();
    t.one("bt", "r:s reg:s", "bt# wlq os 0F =A3").sets_flags();
    t.one("bt_imm", "rm:s ib", "bt# wlq os 0F =BA /4").sets_flags();
}

fn shifts(t: &mut Families) {
    let all = [("rol", 0), ("ror", 1), ("shl", 4), ("shr", 5), ("sar", 7)];
    t.many("shift", "+r:s cl", "Shift", all.map(|(name, n)| format!("{name}# os =D3w /{n}")));
    let by_number = all.map(|(name, n)| format!("{name}# os =C1w /{n} one=D1w"));
    t.many("shift_imm", "+r:s ib", "Shift", by_number);
    let counted = ["shlx# lq Wq 66 0F38 =F7", "shrx# lq Wq F2 0F38 =F7", "sarx# lq Wq F3 0F38 =F7"];
    t.many("shiftx", "=reg:s rm:s vvvv:s", "Shiftx", counted).vex();
    t.one("rorx", "=reg:s rm:s ib", "rorx# lq Wq F2 0F3A =F0").vex();
}

fn bits(t: &mut Families) {
    let all = [("bts", 5, "AB"), ("btr", 6, "B3"), ("btc", 7, "BB")];
    t.many("bit", "+r:s reg:s", "Bit", all.map(|(name, _, op)| format!("{name}# wlq os 0F ={op}")));
    let by_number = all.map(|(name, digit, _)| format!("{name}# wlq os 0F =BA /{digit}"));
    t.many("bit_imm", "+r:s ib", "Bit", by_number);
    t.one("bswap", "+op:s", "bswap# lq os 0F =C8");
    let counts = [
        "bsf# wlq os 0F =BC",
        "bsr# wlq os 0F =BD",
        "lzcnt# wlq os F3 0F =BD",
        "tzcnt# wlq os F3 0F =BC",
        "popcnt# wlq os F3 0F =B8",
    ];
    t.many("count", "=reg:s rm:s", "Count", counts);

    t.one("andn", "=reg:s vvvv:s rm:s", "andn# lq Wq 0F38 =F2").vex();
    let lowest = [("blsr", 1), ("blsi", 3)];
    let lowest = lowest.map(|(name, digit)| format!("{name}# lq Wq 0F38 =F3 /{digit}"));
    t.many("lowest_bit", "=vvvv:s rm:s", "LowestBit", lowest).vex();
}

fn control(t: &mut Families) {
    t.one("jcc", "rel cc", "j 0F =80 near=70");
    t.one("jmp", "rel", "jmp =E9 near=EB");
    t.one("call_near", "rel", "callq =E8");
    t.one("jmp_indirect", "rm", "jmpq* =FF /4");
    t.one("call_indirect", "rm", "callq* =FF /2");
    t.one("ret_imm", "iw", "retq =C2");
    t.one("nop_memory", "m", "nop# wl os 0F =1F /0");
    for (name, member) in [
        ("ret", "retq =C3"),
        ("ud2", "ud2 0F =0B"),
        ("int3", "int3 =CC"),
        ("nop", "nop =90"),
        ("mfence", "mfence 0F =AE +F0"),
    ] {
        t.one(name, "", member);
    }
}
