; An i32 that is never negative is already extended, as RISC-V keeps it.
; test run
; test compile
; target riscv64

target triple = "riscv64-unknown-linux-gnu"

define i64 @widen(i32 signext %x) {
  %wide = zext nneg i32 %x to i64
  ret i64 %wide
}
; not: slli
; run: @widen(0x7fffffff) == 0x7fffffff
