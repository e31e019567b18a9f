; Widening matmul: c[m][n] = sum over k, t of a[k][m][t] * b[k][n][t], t in 0..2; f16 in, f32 out.
; test run
; test compile
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @matmul_f16(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, ptr noundef %2, i64 noundef %3, i64 noundef %4, i64 noundef %5) local_unnamed_addr #0 {
  %7 = tail call i64 @llvm.vscale.i64()
  %8 = shl nuw nsw i64 %7, 2
  %9 = icmp sgt i64 %3, 0
  br i1 %9, label %10, label %15

10:
  %11 = shl nuw nsw i64 %3, 1
  %12 = icmp sgt i64 %4, 0
  %13 = shl nsw i64 %4, 1
  %14 = icmp sgt i64 %5, 0
  br label %16

15:
  ret void

16:
  %17 = phi i64 [ 0, %10 ], [ %21, %20 ]
  %18 = shl nuw nsw i64 %17, 1
  %19 = tail call <vscale x 8 x i1> @llvm.aarch64.sve.whilelt.nxv8i1.i64(i64 %18, i64 %11)
  br i1 %12, label %23, label %20

20:
  %21 = add nuw nsw i64 %17, %8
  %22 = icmp slt i64 %21, %3
  br i1 %22, label %16, label %15

23:
  %24 = phi i64 [ %49, %48 ], [ 0, %16 ]
  %25 = shl nuw nsw i64 %24, 1
  %26 = tail call <vscale x 8 x i1> @llvm.aarch64.sve.whilelt.nxv8i1.i64(i64 %25, i64 %13)
  tail call void @llvm.aarch64.sme.zero(i32 255)
  br i1 %14, label %30, label %27

27:
  %28 = getelementptr float, ptr %2, i64 %24
  %29 = tail call <vscale x 4 x i1> @llvm.aarch64.sve.whilelt.nxv4i1.i64(i64 %24, i64 %4)
  br label %44

30:
  %31 = phi i64 [ %42, %30 ], [ 0, %23 ]
  %32 = mul nuw nsw i64 %31, %3
  %33 = add nuw nsw i64 %32, %17
  %34 = shl nsw i64 %33, 2
  %35 = getelementptr inbounds nuw i8, ptr %0, i64 %34
  %36 = tail call <vscale x 8 x half> @llvm.masked.load.nxv8f16.p0(ptr align 1 %35, <vscale x 8 x i1> %19, <vscale x 8 x half> zeroinitializer)
  %37 = mul nuw nsw i64 %31, %4
  %38 = add nuw nsw i64 %37, %24
  %39 = shl nsw i64 %38, 2
  %40 = getelementptr inbounds nuw i8, ptr %1, i64 %39
  %41 = tail call <vscale x 8 x half> @llvm.masked.load.nxv8f16.p0(ptr align 1 %40, <vscale x 8 x i1> %26, <vscale x 8 x half> zeroinitializer)
  tail call void @llvm.aarch64.sme.mopa.wide.nxv8f16(i32 0, <vscale x 8 x i1> %19, <vscale x 8 x i1> %26, <vscale x 8 x half> %36, <vscale x 8 x half> %41)
  %42 = add nuw nsw i64 %31, 1
  %43 = icmp eq i64 %42, %5
  br i1 %43, label %27, label %30

44:
  %45 = phi i64 [ 0, %27 ], [ %55, %51 ]
  %46 = add nuw nsw i64 %45, %17
  %47 = icmp slt i64 %46, %3
  br i1 %47, label %51, label %48

48:
  %49 = add nuw nsw i64 %24, %8
  %50 = icmp slt i64 %49, %4
  br i1 %50, label %23, label %20

51:
  %52 = trunc i64 %45 to i32
  %53 = mul nuw nsw i64 %46, %4
  %54 = getelementptr float, ptr %28, i64 %53
  tail call void @llvm.aarch64.sme.st1w.horiz(<vscale x 4 x i1> %29, ptr %54, i32 0, i32 %52)
  %55 = add nuw nsw i64 %45, 1
  %56 = icmp eq i64 %55, %8
  br i1 %56, label %48, label %44
}
; count: 0 mov z

declare <vscale x 8 x i1> @llvm.aarch64.sve.whilelt.nxv8i1.i64(i64, i64) #1

declare void @llvm.aarch64.sme.zero(i32 immarg) #2

declare void @llvm.aarch64.sme.mopa.wide.nxv8f16(i32 immarg, <vscale x 8 x i1>, <vscale x 8 x i1>, <vscale x 8 x half>, <vscale x 8 x half>) #3

declare <vscale x 4 x i1> @llvm.aarch64.sve.whilelt.nxv4i1.i64(i64, i64) #1

declare void @llvm.aarch64.sme.st1w.horiz(<vscale x 4 x i1>, ptr, i32 immarg, i32) #4

declare i64 @llvm.vscale.i64() #5

declare <vscale x 8 x half> @llvm.masked.load.nxv8f16.p0(ptr captures(none), <vscale x 8 x i1>, <vscale x 8 x half>) #6

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) uwtable vscale_range(1,16) "aarch64_new_za" "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) }
attributes #5 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }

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
!11 = !{!12, !12, i64 0}
!12 = !{!"__fp16", !7, i64 0}
!13 = distinct !{!13, !10}
!14 = distinct !{!14, !10}
!15 = distinct !{!15, !10}
