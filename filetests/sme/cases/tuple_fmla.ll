; Transposed tuples feeding multi-vector fmla.
; test run
; test compile
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @fmla_x2(ptr noundef %0, ptr noundef %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = tail call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c32()
  %5 = tail call { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount") %4, ptr %0)
  %6 = getelementptr inbounds float, ptr %0, i64 %2
  %7 = tail call { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount") %4, ptr %6)
  %8 = tail call { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount") %4, ptr %1)
  %9 = getelementptr inbounds float, ptr %1, i64 %2
  %10 = tail call { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount") %4, ptr %9)
  %11 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %7, 0
  %12 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %5, 0
  %13 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %10, 0
  %14 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %8, 0
  tail call void @llvm.aarch64.sme.fmla.vg1x2.nxv4f32(i32 0, <vscale x 4 x float> %12, <vscale x 4 x float> %11, <vscale x 4 x float> %14, <vscale x 4 x float> %13)
  %15 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %5, 1
  %16 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %7, 1
  %17 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %8, 1
  %18 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float> } %10, 1
  tail call void @llvm.aarch64.sme.fmla.vg1x2.nxv4f32(i32 1, <vscale x 4 x float> %15, <vscale x 4 x float> %16, <vscale x 4 x float> %17, <vscale x 4 x float> %18)
  ret void
}
; count: 0 mov z

declare target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c32() #1

declare { <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount"), ptr) #2

declare void @llvm.aarch64.sme.fmla.vg1x2.nxv4f32(i32, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>) #3

define dso_local void @fmla_x4_single(ptr noundef %0, ptr noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = tail call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c32()
  %5 = load <vscale x 4 x float>, ptr %1, align 16
  %6 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %0)
  %7 = getelementptr inbounds float, ptr %0, i64 %2
  %8 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %7)
  %9 = shl nsw i64 %2, 3
  %10 = getelementptr inbounds i8, ptr %0, i64 %9
  %11 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %10)
  %12 = mul nsw i64 %2, 12
  %13 = getelementptr inbounds i8, ptr %0, i64 %12
  %14 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %13)
  %15 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %8, 0
  %16 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %11, 0
  %17 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 0
  %18 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %6, 0
  tail call void @llvm.aarch64.sme.fmla.single.vg1x4.nxv4f32(i32 0, <vscale x 4 x float> %18, <vscale x 4 x float> %15, <vscale x 4 x float> %16, <vscale x 4 x float> %17, <vscale x 4 x float> %5)
  %19 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %6, 1
  %20 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %8, 1
  %21 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %11, 1
  %22 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 1
  tail call void @llvm.aarch64.sme.fmla.single.vg1x4.nxv4f32(i32 1, <vscale x 4 x float> %19, <vscale x 4 x float> %20, <vscale x 4 x float> %21, <vscale x 4 x float> %22, <vscale x 4 x float> %5)
  %23 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %6, 2
  %24 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %8, 2
  %25 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %11, 2
  %26 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 2
  tail call void @llvm.aarch64.sme.fmla.single.vg1x4.nxv4f32(i32 2, <vscale x 4 x float> %23, <vscale x 4 x float> %24, <vscale x 4 x float> %25, <vscale x 4 x float> %26, <vscale x 4 x float> %5)
  %27 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %6, 3
  %28 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %8, 3
  %29 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %11, 3
  %30 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 3
  tail call void @llvm.aarch64.sme.fmla.single.vg1x4.nxv4f32(i32 3, <vscale x 4 x float> %27, <vscale x 4 x float> %28, <vscale x 4 x float> %29, <vscale x 4 x float> %30, <vscale x 4 x float> %5)
  ret void
}
; count: 0 mov z

declare { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount"), ptr) #2

declare void @llvm.aarch64.sme.fmla.single.vg1x4.nxv4f32(i32, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>) #3

define dso_local void @fmla_x4_full(ptr noundef %0, ptr noundef %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = tail call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c32()
  %5 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %0)
  %6 = getelementptr inbounds float, ptr %0, i64 %2
  %7 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %6)
  %8 = shl nsw i64 %2, 1
  %9 = getelementptr inbounds float, ptr %0, i64 %8
  %10 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %9)
  %11 = mul nsw i64 %2, 3
  %12 = getelementptr inbounds float, ptr %0, i64 %11
  %13 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %12)
  %14 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %1)
  %15 = getelementptr inbounds float, ptr %1, i64 %2
  %16 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %15)
  %17 = getelementptr inbounds float, ptr %1, i64 %8
  %18 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %17)
  %19 = getelementptr inbounds float, ptr %1, i64 %11
  %20 = tail call { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } @llvm.aarch64.sve.ld1.pn.x4.nxv4f32(target("aarch64.svcount") %4, ptr %19)
  %21 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %7, 0
  %22 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %10, 0
  %23 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %13, 0
  %24 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %5, 0
  %25 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %16, 0
  %26 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %18, 0
  %27 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %20, 0
  %28 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 0
  tail call void @llvm.aarch64.sme.fmla.vg1x4.nxv4f32(i32 0, <vscale x 4 x float> %24, <vscale x 4 x float> %21, <vscale x 4 x float> %22, <vscale x 4 x float> %23, <vscale x 4 x float> %28, <vscale x 4 x float> %25, <vscale x 4 x float> %26, <vscale x 4 x float> %27)
  %29 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %5, 1
  %30 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %7, 1
  %31 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %10, 1
  %32 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %13, 1
  %33 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 1
  %34 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %16, 1
  %35 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %18, 1
  %36 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %20, 1
  tail call void @llvm.aarch64.sme.fmla.vg1x4.nxv4f32(i32 1, <vscale x 4 x float> %29, <vscale x 4 x float> %30, <vscale x 4 x float> %31, <vscale x 4 x float> %32, <vscale x 4 x float> %33, <vscale x 4 x float> %34, <vscale x 4 x float> %35, <vscale x 4 x float> %36)
  %37 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %5, 2
  %38 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %7, 2
  %39 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %10, 2
  %40 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %13, 2
  %41 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 2
  %42 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %16, 2
  %43 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %18, 2
  %44 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %20, 2
  tail call void @llvm.aarch64.sme.fmla.vg1x4.nxv4f32(i32 2, <vscale x 4 x float> %37, <vscale x 4 x float> %38, <vscale x 4 x float> %39, <vscale x 4 x float> %40, <vscale x 4 x float> %41, <vscale x 4 x float> %42, <vscale x 4 x float> %43, <vscale x 4 x float> %44)
  %45 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %5, 3
  %46 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %7, 3
  %47 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %10, 3
  %48 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %13, 3
  %49 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %14, 3
  %50 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %16, 3
  %51 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %18, 3
  %52 = extractvalue { <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float> } %20, 3
  tail call void @llvm.aarch64.sme.fmla.vg1x4.nxv4f32(i32 3, <vscale x 4 x float> %45, <vscale x 4 x float> %46, <vscale x 4 x float> %47, <vscale x 4 x float> %48, <vscale x 4 x float> %49, <vscale x 4 x float> %50, <vscale x 4 x float> %51, <vscale x 4 x float> %52)
  ret void
}
; count: 0 mov z

declare void @llvm.aarch64.sme.fmla.vg1x4.nxv4f32(i32, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x float>) #3

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read, inaccessiblemem: readwrite) uwtable vscale_range(1,16) "aarch64_inout_za" "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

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
