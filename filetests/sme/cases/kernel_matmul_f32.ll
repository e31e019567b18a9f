; c[m][n] = sum over k of at[k][m] * b[k][n], in blocks of 2 x 2 tiles. Any sizes.
; test run
; test compile
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @matmul_f32(ptr noundef %0, ptr noundef %1, ptr noundef %2, i64 noundef %3, i64 noundef %4, i64 noundef %5) local_unnamed_addr #0 {
  %7 = tail call i64 @llvm.vscale.i64()
  %8 = shl nuw nsw i64 %7, 2
  %9 = icmp sgt i64 %3, 0
  br i1 %9, label %10, label %15

10:
  %11 = icmp sgt i64 %4, 0
  %12 = icmp sgt i64 %5, 0
  %13 = mul nsw i64 %4, %8
  %14 = shl nuw nsw i64 %7, 3
  br label %16

15:
  ret void

16:
  %17 = phi i64 [ 0, %10 ], [ %23, %22 ]
  %18 = tail call target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c32(i64 %17, i64 %3, i32 2)
  br i1 %11, label %19, label %22

19:
  %20 = getelementptr float, ptr %0, i64 %17
  %21 = add nuw nsw i64 %17, %8
  br label %25

22:
  %23 = add nuw nsw i64 %17, %14
  %24 = icmp slt i64 %23, %3
  br i1 %24, label %16, label %15

25:
  %26 = phi i64 [ 0, %19 ], [ %53, %52 ]
  %27 = tail call target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c32(i64 %26, i64 %4, i32 2)
  tail call void @llvm.aarch64.sme.zero(i32 255)
  %28 = getelementptr float, ptr %1, i64 %26
  br i1 %12, label %34, label %29

29:
  %30 = tail call <vscale x 4 x i1> @llvm.aarch64.sve.whilelt.nxv4i1.i64(i64 %26, i64 %4)
  %31 = add nuw nsw i64 %26, %8
  %32 = tail call <vscale x 4 x i1> @llvm.aarch64.sve.whilelt.nxv4i1.i64(i64 %31, i64 %4)
  %33 = getelementptr float, ptr %2, i64 %26
  br label %48

34:
  %35 = phi i64 [ %46, %34 ], [ 0, %25 ]
  %36 = mul nuw nsw i64 %35, %3
  %37 = getelementptr float, ptr %20, i64 %36
  %38 = tail call { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount") %18, ptr %37)
  %39 = mul nuw nsw i64 %35, %4
  %40 = getelementptr float, ptr %28, i64 %39
  %41 = tail call { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount") %27, ptr %40)
  %42 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %38, 0
  %43 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %41, 0
  tail call void @llvm.aarch64.sme.mopa.nxv4f32(i32 0, <vscale x 4 x i1> splat (i1 true), <vscale x 4 x i1> splat (i1 true), <vscale x 4 x float> %42, <vscale x 4 x float> %43)
  %44 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %41, 1
  tail call void @llvm.aarch64.sme.mopa.nxv4f32(i32 1, <vscale x 4 x i1> splat (i1 true), <vscale x 4 x i1> splat (i1 true), <vscale x 4 x float> %42, <vscale x 4 x float> %44)
  %45 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %38, 1
  tail call void @llvm.aarch64.sme.mopa.nxv4f32(i32 2, <vscale x 4 x i1> splat (i1 true), <vscale x 4 x i1> splat (i1 true), <vscale x 4 x float> %45, <vscale x 4 x float> %43)
  tail call void @llvm.aarch64.sme.mopa.nxv4f32(i32 3, <vscale x 4 x i1> splat (i1 true), <vscale x 4 x i1> splat (i1 true), <vscale x 4 x float> %45, <vscale x 4 x float> %44)
  %46 = add nuw nsw i64 %35, 1
  %47 = icmp eq i64 %46, %5
  br i1 %47, label %29, label %34

48:
  %49 = phi i64 [ 0, %29 ], [ %66, %65 ]
  %50 = add nuw nsw i64 %49, %17
  %51 = icmp slt i64 %50, %3
  br i1 %51, label %55, label %52

52:
  %53 = add nuw nsw i64 %26, %14
  %54 = icmp slt i64 %53, %4
  br i1 %54, label %25, label %22

55:
  %56 = mul nuw nsw i64 %50, %4
  %57 = getelementptr float, ptr %33, i64 %56
  %58 = trunc i64 %49 to i32
  tail call void @llvm.aarch64.sme.st1w.horiz(<vscale x 4 x i1> %30, ptr %57, i32 0, i32 %58)
  %59 = getelementptr inbounds nuw float, ptr %57, i64 %8
  tail call void @llvm.aarch64.sme.st1w.horiz(<vscale x 4 x i1> %32, ptr nonnull %59, i32 1, i32 %58)
  %60 = add nuw nsw i64 %21, %49
  %61 = icmp slt i64 %60, %3
  br i1 %61, label %62, label %65

62:
  %63 = getelementptr inbounds nuw float, ptr %57, i64 %13
  tail call void @llvm.aarch64.sme.st1w.horiz(<vscale x 4 x i1> %30, ptr nonnull %63, i32 2, i32 %58)
  %64 = getelementptr inbounds nuw float, ptr %63, i64 %8
  tail call void @llvm.aarch64.sme.st1w.horiz(<vscale x 4 x i1> %32, ptr nonnull %64, i32 3, i32 %58)
  br label %65

65:
  %66 = add nuw nsw i64 %49, 1
  %67 = icmp eq i64 %66, %8
  br i1 %67, label %52, label %48
}
; count: 0 mov z

declare target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c32(i64, i64, i32 immarg) #1

declare void @llvm.aarch64.sme.zero(i32 immarg) #2

declare { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount"), ptr) #3

declare void @llvm.aarch64.sme.mopa.nxv4f32(i32 immarg, <vscale x 4 x i1>, <vscale x 4 x i1>, <vscale x 4 x float>, <vscale x 4 x float>) #4

declare <vscale x 4 x i1> @llvm.aarch64.sve.whilelt.nxv4i1.i64(i64, i64) #5

declare void @llvm.aarch64.sme.st1w.horiz(<vscale x 4 x i1>, ptr, i32 immarg, i32) #6

declare i64 @llvm.vscale.i64() #7

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) uwtable vscale_range(1,16) "aarch64_new_za" "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) }
attributes #7 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!11 = distinct !{!11, !10}
!12 = distinct !{!12, !10}
!13 = distinct !{!13, !10}
