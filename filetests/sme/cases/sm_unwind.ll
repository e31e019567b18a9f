; An unwinder must get through frames that have changed mode.
; test run
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @small_frame() local_unnamed_addr #0 {
  tail call void @probe() #3
  tail call void @probe() #3
  ret void
}

declare void @probe() local_unnamed_addr #1

define dso_local void @scalable_frame(ptr noundef captures(none) %0) local_unnamed_addr #0 {
  %2 = load <vscale x 4 x float>, ptr %0, align 16
  tail call void @probe() #3
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 256
  store <vscale x 4 x float> %2, ptr %3, align 16
  ret void
}

define dso_local void @local_frame(ptr noundef writeonly captures(none) %0, i64 noundef %1) local_unnamed_addr #2 {
  tail call void @probe() #3
  %3 = icmp eq i64 %1, 0
  br i1 %3, label %5, label %4

4:
  store <vscale x 4 x float> splat (float 1.000000e+00), ptr %0, align 16
  tail call void @probe() #3
  br label %5

5:
  ret void
}

attributes #0 = { nounwind uwtable vscale_range(1,16) "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #2 = { nounwind uwtable vscale_range(1,16) "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #3 = { nounwind }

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
!9 = !{!10, !10, i64 0}
!10 = !{!"float", !7, i64 0}
