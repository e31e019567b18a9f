//! The keywords that instructions and constant expressions share.

use super::Parser;
use crate::Result;
use crate::ir::{FloatCC, IntCC};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IntOp {
    Add,
    Sub,
    Mul,
    Udiv,
    Sdiv,
    Urem,
    Srem,
    Shl,
    Lshr,
    Ashr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cast {
    Trunc,
    Zext,
    Sext,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    IntToPtr,
    Bitcast,
}

/// What `fcmp` tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FloatTest {
    Always(bool),
    When(FloatCC),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Int(IntOp),
    Float(FloatOp),
    Cast(Cast),
    Icmp(IntCC),
    Fcmp(FloatTest),
    Fneg,
    Select,
    ExtractElement,
    InsertElement,
}

#[rustfmt::skip]
fn float_test(word: &str) -> Option<FloatTest> {
    use FloatCC::*;
    const TESTS: [(&str, FloatCC); 14] = [
        ("oeq", Eq), ("one", One), ("olt", Lt), ("ole", Le), ("ogt", Gt), ("oge", Ge), ("ord", Ord),
        ("ueq", Ueq), ("une", Ne), ("ult", Ult), ("ule", Ule), ("ugt", Ugt), ("uge", Uge), ("uno", Uno),
    ];
    let listed = TESTS.iter().find(|row| row.0 == word).map(|row| FloatTest::When(row.1));
    listed.or(word.parse().ok().map(FloatTest::Always))
}

impl Parser<'_> {
    /// The operator that `word` names, if any. Takes its flags and its condition.
    pub fn operator(&mut self, word: &str) -> Result<Option<Operator>> {
        use Operator::{Float, Int};
        let operator = match word {
            "icmp" => {
                self.skip_flags();
                Operator::Icmp(self.text.keyword("a condition such as `slt`", IntCC::from_name)?)
            }
            "fcmp" => {
                self.skip_flags();
                Operator::Fcmp(self.text.keyword("a condition such as `olt`", float_test)?)
            }
            "add" => Int(IntOp::Add),
            "sub" => Int(IntOp::Sub),
            "mul" => Int(IntOp::Mul),
            "udiv" => Int(IntOp::Udiv),
            "sdiv" => Int(IntOp::Sdiv),
            "urem" => Int(IntOp::Urem),
            "srem" => Int(IntOp::Srem),
            "shl" => Int(IntOp::Shl),
            "lshr" => Int(IntOp::Lshr),
            "ashr" => Int(IntOp::Ashr),
            "and" => Int(IntOp::And),
            "or" => Int(IntOp::Or),
            "xor" => Int(IntOp::Xor),
            "fadd" => Float(FloatOp::Add),
            "fsub" => Float(FloatOp::Sub),
            "fmul" => Float(FloatOp::Mul),
            "fdiv" => Float(FloatOp::Div),
            "frem" => Float(FloatOp::Rem),
            "fneg" => Operator::Fneg,
            "trunc" => Operator::Cast(Cast::Trunc),
            "zext" if self.may_extend_sign() => Operator::Cast(Cast::Sext),
            "zext" => Operator::Cast(Cast::Zext),
            "sext" => Operator::Cast(Cast::Sext),
            "fptrunc" => Operator::Cast(Cast::FpTrunc),
            "fpext" => Operator::Cast(Cast::FpExt),
            "fptoui" => Operator::Cast(Cast::FpToUi),
            "fptosi" => Operator::Cast(Cast::FpToSi),
            "uitofp" => Operator::Cast(Cast::UiToFp),
            "sitofp" => Operator::Cast(Cast::SiToFp),
            "ptrtoint" | "ptrtoaddr" => Operator::Cast(Cast::PtrToInt),
            "inttoptr" => Operator::Cast(Cast::IntToPtr),
            "bitcast" | "addrspacecast" => Operator::Cast(Cast::Bitcast),
            "select" => Operator::Select,
            "extractelement" => Operator::ExtractElement,
            "insertelement" => Operator::InsertElement,
            _ => return Ok(None),
        };
        self.skip_flags();
        Ok(Some(operator))
    }

    /// Whether a `zext` is of an i32 that is never negative, in a file for a processor whose
    /// registers hold an i32 sign-extended already.
    fn may_extend_sign(&mut self) -> bool {
        self.text.eat_word("nneg")
            && self.text.peek_word() == "i32"
            && self.module.triple.as_ref().is_some_and(|triple| triple.starts_with("riscv"))
    }

    /// Passes the flags that let an operation give poison or a rougher result. Ours never do.
    /// Says whether they let a sum be taken in any order.
    #[inline]
    #[rustfmt::skip]
    pub fn skip_flags(&mut self) -> bool {
        let is_flag = |word| {
            matches!(
                word,
                "inbounds" | "nuw" | "nsw" | "nusw" | "exact" | "disjoint" | "nneg" | "samesign"
                    | "fast" | "nnan" | "ninf" | "nsz" | "arcp" | "contract" | "afn" | "reassoc"
            )
            .then_some(word)
        };
        let mut may_reassociate = false;
        // Far more often a type like `i32` is next, and no flag has a digit.
        while !self.text.peek(1).is_ascii_digit() && let Some(flag) = self.text.eat_with(is_flag) {
            may_reassociate |= matches!(flag, "fast" | "reassoc");
        }
        may_reassociate
    }
}

impl Operator {
    pub fn arity(self) -> usize {
        match self {
            Self::Cast(_) | Self::Fneg => 1,
            Self::Select | Self::InsertElement => 3,
            _ => 2,
        }
    }

    /// Whether an instruction writes the second operand without its type, which is the first's.
    pub fn shares_type(self) -> bool {
        self.arity() == 2 && self != Self::ExtractElement
    }
}
