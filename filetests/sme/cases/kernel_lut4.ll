; y = W x where W holds 4-bit codes (low nibble first, cols even) that ZT0 maps to int8.
; test run
; test compile
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @gemv_lut4(ptr noundef readonly captures(none) %0, ptr noundef %1, ptr noundef %2, ptr noundef writeonly captures(none) %3, i64 noundef %4, i64 noundef %5) local_unnamed_addr #0 {
  %7 = ashr i64 %5, 1
  tail call void @llvm.aarch64.sme.ldr.zt(i32 0, ptr %1)
  %8 = icmp sgt i64 %4, 0
  br i1 %8, label %9, label %13

9:
  %10 = icmp sgt i64 %7, 0
  %11 = tail call i64 @llvm.vscale.i64()
  %12 = shl nuw nsw i64 %11, 4
  br label %14

13:
  ret void

14:
  %15 = phi ptr [ %0, %9 ], [ %26, %17 ]
  %16 = phi i64 [ 0, %9 ], [ %25, %17 ]
  tail call void @llvm.aarch64.sme.zero(i32 255)
  br i1 %10, label %28, label %17

17:
  %18 = tail call { <vscale x 4 x i32>, <vscale x 4 x i32> } @llvm.aarch64.sme.read.vg1x2.nxv4i32(i32 0)
  %19 = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32> } %18, 0
  %20 = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32> } %18, 1
  %21 = tail call <vscale x 4 x i32> @llvm.aarch64.sve.add.u.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %19, <vscale x 4 x i32> %20)
  %22 = tail call i64 @llvm.aarch64.sve.saddv.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %21)
  %23 = trunc i64 %22 to i32
  %24 = getelementptr inbounds nuw i32, ptr %3, i64 %16
  store i32 %23, ptr %24, align 4
  %25 = add nuw nsw i64 %16, 1
  %26 = getelementptr inbounds i8, ptr %15, i64 %7
  %27 = icmp eq i64 %25, %4
  br i1 %27, label %13, label %14

28:
  %29 = phi i64 [ %42, %28 ], [ 0, %14 ]
  %30 = tail call <vscale x 16 x i1> @llvm.aarch64.sve.whilelt.nxv16i1.i64(i64 %29, i64 %7)
  %31 = getelementptr inbounds nuw i8, ptr %15, i64 %29
  %32 = tail call <vscale x 16 x i8> @llvm.masked.load.nxv16i8.p0(ptr align 1 %31, <vscale x 16 x i1> %30, <vscale x 16 x i8> zeroinitializer)
  %33 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sme.luti4.lane.zt.x2.nxv16i8(i32 0, <vscale x 16 x i8> %32, i32 0)
  %34 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %33, 0
  %35 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %33, 1
  %36 = shl nuw nsw i64 %29, 1
  %37 = tail call target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c8(i64 %36, i64 %5, i32 2)
  %38 = getelementptr inbounds nuw i8, ptr %2, i64 %36
  %39 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x2.nxv16i8(target("aarch64.svcount") %37, ptr %38)
  %40 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %39, 0
  %41 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %39, 1
  tail call void @llvm.aarch64.sme.sdot.za32.vg1x2.nxv16i8(i32 0, <vscale x 16 x i8> %34, <vscale x 16 x i8> %35, <vscale x 16 x i8> %40, <vscale x 16 x i8> %41)
  %42 = add nuw nsw i64 %29, %12
  %43 = icmp slt i64 %42, %7
  br i1 %43, label %28, label %17
}
; count: 0 mov z

declare void @llvm.aarch64.sme.ldr.zt(i32, ptr) #1

declare void @llvm.aarch64.sme.zero(i32 immarg) #2

declare <vscale x 16 x i1> @llvm.aarch64.sve.whilelt.nxv16i1.i64(i64, i64) #3

declare { <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sme.luti4.lane.zt.x2.nxv16i8(i32 immarg, <vscale x 16 x i8>, i32 immarg) #4

declare target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c8(i64, i64, i32 immarg) #5

declare { <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x2.nxv16i8(target("aarch64.svcount"), ptr) #6

declare void @llvm.aarch64.sme.sdot.za32.vg1x2.nxv16i8(i32, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>) #7

declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @llvm.aarch64.sme.read.vg1x2.nxv4i32(i32) #4

declare <vscale x 4 x i32> @llvm.aarch64.sve.add.u.nxv4i32(<vscale x 4 x i1>, <vscale x 4 x i32>, <vscale x 4 x i32>) #3

declare i64 @llvm.aarch64.sve.saddv.nxv4i32(<vscale x 4 x i1>, <vscale x 4 x i32>) #3

declare <vscale x 16 x i8> @llvm.masked.load.nxv16i8.p0(ptr captures(none), <vscale x 16 x i1>, <vscale x 16 x i8>) #8

declare i64 @llvm.vscale.i64() #9

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) uwtable vscale_range(1,16) "aarch64_new_za" "aarch64_new_zt0" "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: read) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #8 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #9 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!11 = !{!7, !7, i64 0}
!12 = distinct !{!12, !10}
