; Locally streaming functions: normal interface, streaming body.
; test run
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local range(i64 -9223372036854775807, -9223372036854775808) i64 @only_plain(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef %0) #7
  %3 = tail call i64 @plain(i64 noundef %2) #7
  %4 = add nsw i64 %3, 1
  ret i64 %4
}

declare i64 @plain(i64 noundef) local_unnamed_addr #1

define dso_local i64 @sandwich(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef %0) #7
  %3 = tail call i64 @stream(i64 noundef %2) #8
  %4 = tail call i64 @plain(i64 noundef %3) #7
  ret i64 %4
}

declare i64 @stream(i64 noundef) local_unnamed_addr #2

define dso_local range(i64 16, 257) i64 @body_length() local_unnamed_addr #3 {
  %1 = tail call i64 @llvm.vscale.i64()
  %2 = shl nuw nsw i64 %1, 4
  ret i64 %2
}

define dso_local float @scaled_sum(ptr noundef readonly captures(none) %0, float noundef %1) local_unnamed_addr #4 {
  %3 = load <vscale x 4 x float>, ptr %0, align 16
  %4 = insertelement <vscale x 4 x float> poison, float %1, i64 0
  %5 = shufflevector <vscale x 4 x float> %4, <vscale x 4 x float> poison, <vscale x 4 x i32> zeroinitializer
  %6 = fmul <vscale x 4 x float> %5, %3
  %7 = tail call float @llvm.aarch64.sve.faddv.nxv4f32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x float> %6)
  ret float %7
}

declare float @llvm.aarch64.sve.faddv.nxv4f32(<vscale x 4 x i1>, <vscale x 4 x float>) #5

define dso_local i64 @two_paths(i64 noundef %0, ptr noundef writeonly captures(none) %1) local_unnamed_addr #0 {
  %3 = tail call i64 @plain(i64 noundef %0) #7
  %4 = and i64 %3, 1
  %5 = icmp eq i64 %4, 0
  br i1 %5, label %8, label %6

6:
  %7 = tail call i64 @plain(i64 noundef %3) #7
  br label %10

8:
  store <vscale x 4 x float> splat (float 2.500000e+00), ptr %1, align 16
  %9 = tail call i64 @stream(i64 noundef %3) #8
  br label %10

10:
  %11 = phi i64 [ %7, %6 ], [ %9, %8 ]
  ret i64 %11
}

declare i64 @llvm.vscale.i64() #6

attributes #0 = { nounwind uwtable vscale_range(1,16) "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #2 = { "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #3 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable vscale_range(1,16) "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #4 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) uwtable vscale_range(1,16) "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nounwind }
attributes #8 = { nounwind "aarch64_pstate_sm_enabled" }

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
