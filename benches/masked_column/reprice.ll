; The loop of examples/masked_column.rs, for llc. scripts/measure-masked makes the scalable form by
; replacing the vector types and the step.
define i32 @reprice(ptr noalias %quantities, ptr noalias %prices, i64 %rows) {
entry:
  %scale = add i64 0, 1
  %step = mul i64 %scale, 4
  br label %body
body:
  %row = phi i64 [ 0, %entry ], [ %next, %body ]
  %sums = phi <4 x i32> [ zeroinitializer, %entry ], [ %total, %body ]
  %quantity = getelementptr i32, ptr %quantities, i64 %row
  %price = getelementptr i32, ptr %prices, i64 %row
  %present = call <4 x i1> @llvm.get.active.lane.mask(i64 %row, i64 %rows)
  %stock = call <4 x i32> @llvm.masked.load(ptr align 4 %quantity, <4 x i1> %present, <4 x i32> zeroinitializer)
  %plenty = icmp sgt <4 x i32> %stock, splat (i32 10)
  %chosen = and <4 x i1> %present, %plenty

  %asked = call <4 x i32> @llvm.masked.load(ptr align 4 %price, <4 x i1> %chosen, <4 x i32> zeroinitializer)
  %high = icmp sgt <4 x i32> %asked, splat (i32 1000)
  %dear = and <4 x i1> %chosen, %high
  call void @llvm.masked.store(<4 x i32> splat (i32 1000), ptr align 4 %price, <4 x i1> %dear)

  %old = call <4 x i32> @llvm.masked.load(ptr align 4 %price, <4 x i1> %chosen, <4 x i32> zeroinitializer)
  %new = add <4 x i32> %old, splat (i32 5)
  call void @llvm.masked.store(<4 x i32> %new, ptr align 4 %price, <4 x i1> %chosen)

  %counted = call <4 x i32> @llvm.masked.load(ptr align 4 %price, <4 x i1> %chosen, <4 x i32> zeroinitializer)
  %total = add <4 x i32> %sums, %counted

  %next = add i64 %row, %step
  %more = icmp ult i64 %next, %rows
  br i1 %more, label %body, label %done
done:
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %total)
  ret i32 %sum
}
