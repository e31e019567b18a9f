; Integer constants are recorded in the table and cost no instruction. Those that fit a signed
; 32-bit field are inline; the others go to the constant pool, each value once.
; test run
; target aarch64
; target x86_64
; target riscv64

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

; Inline.
define void @small() {
entry:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 1, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      i64 0, i64 -1, i64 2147483647, i64 -2147483648, i32 -5, i16 -300,
      i8 -128, i1 true, ptr null, i128 -7)
  ret void
}

; Pooled; the first value comes twice.
define void @large() {
entry:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 2, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      i64 2147483648, i64 4294967295, i64 -2147483649, i64 -9223372036854775808, i64 81985529216486895, i64 2147483648)
  ret void
}

; Any kind of location will do here. The id uses all 64 bits.
define void @other() {
entry:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 -81985529216486896, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      double -2.5, float 0.75, ptr @cell, i64 undef, i64 poison)
  ret void
}

; A record with no locations.
define void @empty() {
entry:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 4, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0)
  ret void
}

@cell = global i64 0
