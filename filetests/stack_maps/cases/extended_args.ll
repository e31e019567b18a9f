; An extension of a stack argument is not what the argument slot holds. The slots here have
; unrelated upper bits, so recording the slot in place of the extended value gives a wrong answer.
; test run
; target aarch64
; target x86_64
; target riscv64

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

; The low part of a 64-bit stack argument, extended again.
define void @extend_low_part(i64 %a0, i64 %a1, i64 %a2, i64 %a3, i64 %a4, i64 %a5,
    i64 %a6, i64 %a7, i64 %a8, i64 %a9, i64 %a10, i64 %a11,
    i64 %a12, i64 %a13) {
entry:
  %n8 = trunc i64 %a8 to i8
  %x8 = sext i8 %n8 to i64
  %n9 = trunc i64 %a9 to i8
  %x9 = zext i8 %n9 to i64
  %n10 = trunc i64 %a10 to i16
  %x10 = sext i16 %n10 to i64
  %n11 = trunc i64 %a11 to i16
  %x11 = zext i16 %n11 to i64
  %n12 = trunc i64 %a12 to i32
  %x12 = sext i32 %n12 to i64
  %n13 = trunc i64 %a13 to i32
  %x13 = zext i32 %n13 to i64
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 1, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      i64 %x8, i64 %x9, i64 %x10, i64 %x11, i64 %x12, i64 %x13)
  ret void
}

; Narrow stack arguments without signext or zeroext: their upper bits are unspecified.
define void @extend_narrow(i64 %a0, i64 %a1, i64 %a2, i64 %a3, i64 %a4, i64 %a5,
    i64 %a6, i64 %a7, i8 %n8, i8 %n9, i16 %n10, i16 %n11,
    i32 %n12, i32 %n13) {
entry:
  %x8 = sext i8 %n8 to i64
  %x9 = zext i8 %n9 to i64
  %x10 = sext i16 %n10 to i64
  %x11 = zext i16 %n11 to i64
  %x12 = sext i32 %n12 to i64
  %x13 = zext i32 %n13 to i64
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 2, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      i64 %x8, i64 %x9, i64 %x10, i64 %x11, i64 %x12, i64 %x13)
  ret void
}

; Some conversions are what the slot holds: its low part, its bits as another type, and an extension
; that RISC-V's convention makes the caller write.
define void @same_bytes(i64 %a0, i64 %a1, i64 %a2, i64 %a3, i64 %a4, i64 %a5,
    i64 %a6, i64 %a7, i64 %a8, i64 %a9, i8 zeroext %n10, i16 signext %n11) {
entry:
  %x8 = trunc i64 %a8 to i16
  %x9 = bitcast i64 %a9 to double
  %x10 = zext i8 %n10 to i64
  %x11 = sext i16 %n11 to i64
  %y10 = sext i8 %n10 to i64
  %y11 = zext i16 %n11 to i64
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 3, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      i16 %x8, double %x9, i64 %x10, i64 %x11, i64 %y10, i64 %y11)
  ret void
}
