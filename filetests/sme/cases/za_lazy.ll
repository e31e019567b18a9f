; ZA and ZT0 survive calls to functions that do not share them.
; test run
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @one_call(i64 noundef %0) local_unnamed_addr #0 {
  tail call void @private_za(i64 noundef %0) #6
  ret void
}

declare void @private_za(i64 noundef) local_unnamed_addr #1

define dso_local void @two_calls(i64 noundef %0, i64 noundef %1) local_unnamed_addr #2 {
  tail call void @private_za(i64 noundef %0) #6
  tail call void @private_za(i64 noundef %1) #6
  ret void
}

define dso_local void @shared_between(i64 noundef %0, i64 noundef %1) local_unnamed_addr #0 {
  tail call void @private_za(i64 noundef %0) #6
  tail call void @shares_za() #7
  tail call void @private_za(i64 noundef %1) #6
  ret void
}

declare void @shares_za() local_unnamed_addr #3

define dso_local void @zt0_only(i64 noundef %0, i64 noundef %1) local_unnamed_addr #4 {
  tail call void @private_za(i64 noundef %0) #6
  tail call void @private_za(i64 noundef %1) #6
  ret void
}

define dso_local void @za_and_zt0(i64 noundef %0) local_unnamed_addr #5 {
  tail call void @private_za(i64 noundef %0) #6
  ret void
}

attributes #0 = { nounwind uwtable "aarch64_inout_za" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #2 = { nounwind uwtable vscale_range(1,16) "aarch64_inout_za" "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #3 = { "aarch64_inout_za" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #4 = { nounwind uwtable "aarch64_inout_zt0" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #5 = { nounwind uwtable vscale_range(1,16) "aarch64_inout_za" "aarch64_inout_zt0" "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #6 = { nounwind }
attributes #7 = { nounwind "aarch64_inout_za" }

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
