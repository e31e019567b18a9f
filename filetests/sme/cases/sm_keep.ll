; Pairs that must stay: what lies between them depends on the mode.
; test run
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @store_between(ptr noundef writeonly captures(none) %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef 1) #8
  %3 = trunc i64 %2 to i8
  %4 = insertelement <vscale x 16 x i8> poison, i8 %3, i64 0
  %5 = shufflevector <vscale x 16 x i8> %4, <vscale x 16 x i8> poison, <vscale x 16 x i32> zeroinitializer
  store <vscale x 16 x i8> %5, ptr %0, align 16
  %6 = tail call i64 @plain(i64 noundef 2) #8
  ret void
}

declare i64 @plain(i64 noundef) local_unnamed_addr #1

define dso_local i64 @length_between(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef %0) #8
  %3 = tail call i64 @llvm.vscale.i64()
  %4 = shl nuw nsw i64 %3, 4
  %5 = add i64 %2, %4
  %6 = tail call i64 @plain(i64 noundef %5) #8
  ret i64 %6
}

define dso_local i64 @compatible_between(i64 noundef %0) local_unnamed_addr #0 {
  %2 = tail call i64 @plain(i64 noundef %0) #8
  %3 = tail call i64 @either(i64 noundef %2) #9
  %4 = tail call i64 @plain(i64 noundef %3) #8
  ret i64 %4
}

declare i64 @either(i64 noundef) local_unnamed_addr #2

define dso_local void @neon_between(ptr noundef captures(none) initializes((0, 16)) %0) local_unnamed_addr #3 {
  %2 = tail call i64 @stream(i64 noundef 1) #10
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %4 = load <4 x i32>, ptr %3, align 16
  %5 = getelementptr inbounds nuw i8, ptr %0, i64 32
  %6 = load <4 x i32>, ptr %5, align 16
  %7 = mul <4 x i32> %6, %4
  store <4 x i32> %7, ptr %0, align 16
  %8 = tail call i64 @stream(i64 noundef 2) #10
  ret void
}

declare i64 @stream(i64 noundef) local_unnamed_addr #4

define dso_local void @scalable_across(ptr noundef captures(none) %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = tail call <vscale x 16 x i1> @llvm.aarch64.sve.whilelt.nxv16i1.i64(i64 0, i64 %1)
  %4 = load <vscale x 16 x i8>, ptr %0, align 16
  %5 = tail call i64 @plain(i64 noundef 3) #8
  %6 = tail call i64 @plain(i64 noundef %5) #8
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 256
  tail call void @llvm.masked.store.nxv16i8.p0(<vscale x 16 x i8> %4, ptr nonnull align 16 %7, <vscale x 16 x i1> %3)
  ret void
}

declare <vscale x 16 x i1> @llvm.aarch64.sve.whilelt.nxv16i1.i64(i64, i64) #5

declare i64 @llvm.vscale.i64() #6

declare void @llvm.masked.store.nxv16i8.p0(<vscale x 16 x i8>, ptr captures(none), <vscale x 16 x i1>) #7

attributes #0 = { nounwind uwtable vscale_range(1,16) "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #2 = { "aarch64_pstate_sm_compatible" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #3 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #4 = { "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #5 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { nounwind }
attributes #9 = { nounwind "aarch64_pstate_sm_compatible" }
attributes #10 = { nounwind "aarch64_pstate_sm_enabled" }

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
!9 = !{!7, !7, i64 0}
