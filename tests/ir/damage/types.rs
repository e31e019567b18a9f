//! LLVM's instructions and intrinsics, on types that they may not take.

use super::rounds;
use super::trial::{self, Language, Reached};

#[test]
fn no_operation_panics_on_any_types() {
    const TYPES: &str = "i1|i8|i32|i64|i100|i200|ptr|half|bfloat|double|fp128|token|{}|{ double, i32 }|\
        { <4 x i32>, <4 x i1> }|<1 x i1>|<4 x i1>|<4 x i32>|<8 x i32>|<4 x ptr>|<4 x float>|<3 x i7>|\
        <1024 x i1>|<vscale x 4 x i1>|<vscale x 16 x i1>|<vscale x 4 x i32>|<vscale x 2 x i7>";
    const INSTRUCTIONS: &str = "sdiv A %a, %a|ashr A %a, %a|frem A %a, %a|icmp slt A %a, %a|\
        select A %a, B %b, B %b|sext A %a to B|trunc A %a to B|bitcast A %a to B|fptoui A %a to B|\
        sitofp A %a to B|inttoptr A %a to B|insertelement A %a, B %b, C %c|extractelement A %a, B %b|\
        shufflevector A %a, A %a, B undef|getelementptr A, B %b, C %c, i32 1|load A, ptr null|\
        store A %a, ptr null|atomicrmw xchg ptr null, A %a seq_cst|va_arg ptr null, A|\
        alloca A, B %b|call A asm \"\", \"=r,0\"(B %b)";
    let table = include_str!("../../../src/read/llvm/body/intrinsics/table.rs");
    let rows: Vec<Vec<_>> =
        table.split("(\"").skip(1).map(|row| row.splitn(4, '"').collect()).collect();
    let rows: Vec<_> =
        rows.iter().filter(|row| row[1] == ", ").map(|row| (row[0], row[2])).collect();
    let [types, instructions] =
        [TYPES, INSTRUCTIONS].map(|list| list.split('|').collect::<Vec<_>>());
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..8 * rounds() {
        let [a, b, c] = [(); 3].map(|()| types[rng.usize(..types.len())]);
        let code = if rng.u8(..3) == 0 {
            instructions[rng.usize(..instructions.len())].to_owned()
        } else {
            let (name, form) = rows[rng.usize(..rows.len())];
            let mut operands = form.chars().map(|letter| match letter {
                'v' => "void undef",
                'p' => "ptr null",
                'i' | '*' => ["i32 0", "i64 2", "i32 -1", "C %c"][rng.usize(..4)],
                'A'..='Z' => "A %a",
                _ => ["A %a", "B %b", "C %c"][rng.usize(..3)],
            });
            let result = operands.next().unwrap().split(' ').next().unwrap();
            format!("call {result} @llvm.{name}({})", operands.collect::<Vec<_>>().join(", "))
        };
        let text = format!(
            "define void @f() {{ %a = freeze A undef %b = freeze B undef %c = freeze C undef {code} ret void }}"
        );
        let text = text.replace('A', a).replace('B', b).replace('C', c);
        let input = trial::random_heading("", &mut rng) + &text;
        accepted += usize::from(super::attempt(Language::Llvm, &input) > Reached::Nothing);
    }
    assert!(accepted > rounds(), "{accepted} accepted");
}
