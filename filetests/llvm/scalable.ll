; Scalable vectors. Each function gives the same at any vector length.
; test interpret
; test run
; target aarch64 has_sve
; target aarch64 has_sve vlen=512

define i32 @sum(i64 %n) {
entry:
  %numbers = alloca <11 x i32>
  store <11 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11>, ptr %numbers, align 4
  %scale = call i64 @llvm.vscale.i64()
  %step = shl i64 %scale, 2
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ %numbers, %entry ], [ %q, %loop ]
  %sums = phi <vscale x 4 x i32> [ zeroinitializer, %entry ], [ %added, %loop ]
  %mask = call <vscale x 4 x i1> @llvm.get.active.lane.mask.nxv4i1.i64(i64 %i, i64 %n)
  %lanes = call <vscale x 4 x i32> @llvm.masked.load.nxv4i32.p0(ptr align 4 %p, <vscale x 4 x i1> %mask, <vscale x 4 x i32> zeroinitializer)
  %tripled = mul <vscale x 4 x i32> %lanes, splat (i32 3)
  %added = add <vscale x 4 x i32> %sums, %tripled
  %q = getelementptr <vscale x 4 x i32>, ptr %p, i64 1
  %next = add i64 %i, %step
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %r = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %added)
  ret i32 %r
}
; run: @sum(11) == 198
; run: @sum(3) == 18

; In memory, a mask has a bit for each lane.
define i32 @mask_in_memory(i64 %n) {
  %p = alloca <vscale x 16 x i1>
  %mask = call <vscale x 16 x i1> @llvm.get.active.lane.mask.nxv16i1.i64(i64 0, i64 %n)
  store volatile <vscale x 16 x i1> %mask, ptr %p
  %bits = load volatile i16, ptr %p
  %back = load volatile <vscale x 16 x i1>, ptr %p
  %ones = zext <vscale x 16 x i1> %back to <vscale x 16 x i8>
  %count = call i8 @llvm.vector.reduce.add.nxv16i8(<vscale x 16 x i8> %ones)
  %low = zext i16 %bits to i32
  %wide = zext i8 %count to i32
  %high = shl i32 %wide, 16
  %r = or i32 %low, %high
  ret i32 %r
}
; run: @mask_in_memory(11) == 0xb07ff

; Reversed and rotated by one, the steps begin with zero and then the greatest.
define i64 @rearranged() {
  %steps = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %reversed = call <vscale x 2 x i64> @llvm.vector.reverse.nxv2i64(<vscale x 2 x i64> %steps)
  %rotated = call <vscale x 2 x i64> @llvm.vector.splice.nxv2i64(<vscale x 2 x i64> %reversed, <vscale x 2 x i64> %reversed, i32 -1)
  %start = call <2 x i64> @llvm.vector.extract.v2i64.nxv2i64(<vscale x 2 x i64> %rotated, i64 0)
  %greatest = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %start)
  %scale = call i64 @llvm.vscale.i64()
  %count = shl i64 %scale, 1
  %r = sub i64 %greatest, %count
  ret i64 %r
}
; run: @rearranged() == -1
