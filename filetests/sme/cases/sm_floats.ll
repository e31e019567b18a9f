; A mode change zeroes every FP and vector register, d8-d15 included.
; test run
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local double @chain(double noundef %0) local_unnamed_addr #0 {
  %2 = tail call double @plain(double noundef %0) #6
  %3 = tail call double @plain(double noundef %2) #6
  ret double %3
}

declare double @plain(double noundef) local_unnamed_addr #1

define dso_local double @live_across(double noundef %0, double noundef %1, float noundef %2) local_unnamed_addr #0 {
  %4 = tail call double @plain(double noundef %0) #6
  %5 = fpext float %2 to double
  %6 = tail call double @llvm.fmuladd.f64(double %4, double %1, double %5)
  ret double %6
}

declare double @llvm.fmuladd.f64(double, double, double) #2

define dso_local double @same_argument(double noundef %0) local_unnamed_addr #3 {
  %2 = tail call double @stream(double noundef %0) #7
  %3 = tail call double @stream(double noundef %0) #7
  %4 = tail call double @llvm.fmuladd.f64(double %3, double -2.000000e+00, double %2)
  ret double %4
}

declare double @stream(double noundef) local_unnamed_addr #4

define dso_local double @compat_live(double noundef %0, double noundef %1) local_unnamed_addr #5 {
  %3 = tail call double @plain(double noundef %0) #6
  %4 = tail call double @plain(double noundef %3) #6
  %5 = fsub double %4, %1
  ret double %5
}

define dso_local <4 x float> @neon_across(<4 x float> noundef %0, double noundef %1) local_unnamed_addr #3 {
  %3 = tail call double @stream(double noundef %1) #7
  %4 = fptrunc double %3 to float
  %5 = insertelement <4 x float> poison, float %4, i64 0
  %6 = shufflevector <4 x float> %5, <4 x float> poison, <4 x i32> zeroinitializer
  %7 = fmul <4 x float> %0, %6
  ret <4 x float> %7
}

define dso_local float @reversed(float noundef %0, float noundef %1, float noundef %2, float noundef %3, float noundef %4, float noundef %5, float noundef %6, float noundef %7) local_unnamed_addr #3 {
  %9 = tail call float @eight(float noundef %7, float noundef %6, float noundef %5, float noundef %4, float noundef %3, float noundef %2, float noundef %1, float noundef %0) #7
  %10 = fadd float %0, %9
  ret float %10
}

declare float @eight(float noundef, float noundef, float noundef, float noundef, float noundef, float noundef, float noundef, float noundef) local_unnamed_addr #4

attributes #0 = { nounwind uwtable vscale_range(1,16) "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #4 = { "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #5 = { nounwind uwtable "aarch64_pstate_sm_compatible" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #6 = { nounwind }
attributes #7 = { nounwind "aarch64_pstate_sm_enabled" }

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
