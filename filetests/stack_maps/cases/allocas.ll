; A fixed-size entry-block alloca is a Direct location: its address, not its contents. Stores to it
; must have happened by the time of the record, even though no IR instruction reads them.
; test run
; target aarch64
; target x86_64
; target riscv64

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

; Three slots, and a pointer into the middle of one.
define void @fixed(i64 %x, i32 %y) {
entry:
  %a = alloca i64
  %b = alloca i32
  %c = alloca [8 x i64]
  %c5 = getelementptr i64, ptr %c, i64 5
  store i64 %x, ptr %a
  store i32 %y, ptr %b
  store i64 -3, ptr %c
  store i64 %x, ptr %c5
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 1, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      ptr %a, ptr %b, ptr %c, ptr %c5)
  ret void
}

; The offset does not fit a load or store immediate.
define void @far(i64 %x) {
entry:
  %a = alloca [5000 x i64]
  %b = alloca [5000 x i64]
  store i64 %x, ptr %a
  store i64 7, ptr %b
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 2, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      ptr %a, ptr %b)
  ret void
}

; The stack pointer moves by a run-time amount; the frame size is recorded as all ones.
define void @dynamic(i64 %x, i64 %n) {
entry:
  %a = alloca i64
  %d = alloca i64, i64 %n
  store i64 %x, ptr %a
  store i64 %n, ptr %d
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 3, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      ptr %a, ptr %d, i64 %x)
  ret void
}

; A structure that is passed by value is in the frame too. C passes one so only on x86-64.
define void @by_value(ptr byval([3 x i64]) align 8 %first, ptr byval([3 x i64]) align 8 %second) {
entry:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(
      i64 4, i32 32, ptr inttoptr (i64 2119630848 to ptr), i32 0,
      ptr %first, ptr %second)
  ret void
}

define void @pass_by_value(ptr %first, ptr %second) {
entry:
  call void @by_value(ptr byval([3 x i64]) align 8 %first, ptr byval([3 x i64]) align 8 %second)
  ret void
}
