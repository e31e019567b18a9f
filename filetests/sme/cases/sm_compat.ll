; Streaming-compatible callers: each change depends on the mode at entry.
; test run
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local i64 @compat_plain(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef %0) #4
  %3 = tail call i64 @plain(i64 noundef %2) #4
  %4 = tail call i64 @plain(i64 noundef %3) #4
  ret i64 %4
}

declare i64 @plain(i64 noundef) local_unnamed_addr #1

define dso_local i64 @compat_stream(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @stream(i64 noundef %0) #5
  %3 = tail call i64 @stream(i64 noundef %2) #5
  ret i64 %3
}

declare i64 @stream(i64 noundef) local_unnamed_addr #2

define dso_local i64 @compat_mixed(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @stream(i64 noundef %0) #5
  %3 = tail call i64 @plain(i64 noundef %2) #4
  %4 = tail call i64 @stream(i64 noundef %3) #5
  ret i64 %4
}

define dso_local i64 @compat_between(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef %0) #4
  %3 = tail call i64 @either(i64 noundef %2) #6
  %4 = tail call i64 @plain(i64 noundef %3) #4
  ret i64 %4
}

declare i64 @either(i64 noundef) local_unnamed_addr #3

attributes #0 = { nounwind uwtable "aarch64_pstate_sm_compatible" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #2 = { "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #3 = { "aarch64_pstate_sm_compatible" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #4 = { nounwind }
attributes #5 = { nounwind "aarch64_pstate_sm_enabled" }
attributes #6 = { nounwind "aarch64_pstate_sm_compatible" }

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
