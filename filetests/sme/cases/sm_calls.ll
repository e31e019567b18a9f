; Consecutive calls that need the same mode share one pair of mode changes.
; test run
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local i64 @three_plain(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef %0) #5
  %3 = tail call i64 @plain(i64 noundef %2) #5
  %4 = tail call i64 @plain(i64 noundef %3) #5
  ret i64 %4
}

declare i64 @plain(i64 noundef) local_unnamed_addr #1

define dso_local i64 @three_stream(i64 noundef %0) local_unnamed_addr #2 {
  %2 = tail call i64 @stream(i64 noundef %0) #6
  %3 = tail call i64 @stream(i64 noundef %2) #6
  %4 = tail call i64 @stream(i64 noundef %3) #6
  ret i64 %4
}

declare i64 @stream(i64 noundef) local_unnamed_addr #3

define dso_local i64 @integer_work_between(i64 noundef %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = tail call i64 @plain(i64 noundef %0) #5
  %4 = mul nsw i64 %3, %1
  %5 = xor i64 %4, 5
  %6 = tail call i64 @plain(i64 noundef %5) #5
  %7 = add nsw i64 %6, %1
  ret i64 %7
}

define dso_local i64 @alternate(i64 noundef %0) local_unnamed_addr #2 {
  %2 = tail call i64 @stream(i64 noundef %0) #6
  %3 = tail call i64 @plain(i64 noundef %2) #5
  %4 = tail call i64 @stream(i64 noundef %3) #6
  ret i64 %4
}

define dso_local range(i64 -9223372036854775807, -9223372036854775808) i64 @no_change(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @stream(i64 noundef %0) #6
  %3 = tail call i64 @either(i64 noundef %2) #7
  %4 = add nsw i64 %3, 1
  ret i64 %4
}

declare i64 @either(i64 noundef) local_unnamed_addr #4

define dso_local i64 @indirect(ptr noundef readonly captures(none) %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = tail call i64 %0(i64 noundef %1) #5
  %4 = tail call i64 %0(i64 noundef %3) #5
  ret i64 %4
}

define dso_local i64 @in_loop(i64 noundef %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %1, 0
  br i1 %3, label %6, label %4

4:
  %5 = phi i64 [ %0, %2 ], [ %10, %6 ]
  ret i64 %5

6:
  %7 = phi i64 [ %11, %6 ], [ 0, %2 ]
  %8 = phi i64 [ %10, %6 ], [ %0, %2 ]
  %9 = tail call i64 @plain(i64 noundef %8) #5
  %10 = tail call i64 @plain(i64 noundef %9) #5
  %11 = add nuw nsw i64 %7, 1
  %12 = icmp eq i64 %11, %1
  br i1 %12, label %4, label %6
}

attributes #0 = { nounwind uwtable vscale_range(1,16) "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #2 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #3 = { "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #4 = { "aarch64_pstate_sm_compatible" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #5 = { nounwind }
attributes #6 = { nounwind "aarch64_pstate_sm_enabled" }
attributes #7 = { nounwind "aarch64_pstate_sm_compatible" }

!llvm.module.flags = !{!0, !1, !2, !3, !4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 4}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.mustprogress"}
