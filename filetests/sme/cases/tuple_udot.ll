; Member j of every load feeds tuple j: strided loads make this free of moves.
; test run
; test compile
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @udot_x2(ptr noundef %0, i64 noundef %1, ptr noundef readonly captures(none) %2) local_unnamed_addr #0 {
  %4 = tail call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c8()
  %5 = load <vscale x 16 x i8>, ptr %2, align 16
  %6 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x2.nxv16i8(target("aarch64.svcount") %4, ptr %0)
  %7 = getelementptr inbounds i8, ptr %0, i64 %1
  %8 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x2.nxv16i8(target("aarch64.svcount") %4, ptr %7)
  %9 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %8, 0
  %10 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %6, 0
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x2.nxv16i8(i32 0, <vscale x 16 x i8> %10, <vscale x 16 x i8> %9, <vscale x 16 x i8> %5)
  %11 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %6, 1
  %12 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8> } %8, 1
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x2.nxv16i8(i32 1, <vscale x 16 x i8> %11, <vscale x 16 x i8> %12, <vscale x 16 x i8> %5)
  ret void
}
; count: 0 mov z

declare target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c8() #1

declare { <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x2.nxv16i8(target("aarch64.svcount"), ptr) #2

declare void @llvm.aarch64.sme.udot.single.za32.vg1x2.nxv16i8(i32, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>) #3

define dso_local void @udot_x4(ptr noundef %0, i64 noundef %1, ptr noundef readonly captures(none) %2) local_unnamed_addr #0 {
  %4 = tail call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c8()
  %5 = load <vscale x 16 x i8>, ptr %2, align 16
  %6 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %0)
  %7 = getelementptr inbounds i8, ptr %0, i64 %1
  %8 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %7)
  %9 = shl nsw i64 %1, 1
  %10 = getelementptr inbounds i8, ptr %0, i64 %9
  %11 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %10)
  %12 = mul nsw i64 %1, 3
  %13 = getelementptr inbounds i8, ptr %0, i64 %12
  %14 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %13)
  %15 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %8, 0
  %16 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %11, 0
  %17 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %14, 0
  %18 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %6, 0
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 0, <vscale x 16 x i8> %18, <vscale x 16 x i8> %15, <vscale x 16 x i8> %16, <vscale x 16 x i8> %17, <vscale x 16 x i8> %5)
  %19 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %6, 1
  %20 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %8, 1
  %21 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %11, 1
  %22 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %14, 1
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 1, <vscale x 16 x i8> %19, <vscale x 16 x i8> %20, <vscale x 16 x i8> %21, <vscale x 16 x i8> %22, <vscale x 16 x i8> %5)
  %23 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %6, 2
  %24 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %8, 2
  %25 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %11, 2
  %26 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %14, 2
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 2, <vscale x 16 x i8> %23, <vscale x 16 x i8> %24, <vscale x 16 x i8> %25, <vscale x 16 x i8> %26, <vscale x 16 x i8> %5)
  %27 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %6, 3
  %28 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %8, 3
  %29 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %11, 3
  %30 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %14, 3
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 3, <vscale x 16 x i8> %27, <vscale x 16 x i8> %28, <vscale x 16 x i8> %29, <vscale x 16 x i8> %30, <vscale x 16 x i8> %5)
  ret void
}
; count: 0 mov z

declare { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount"), ptr) #2

declare void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>) #3

define dso_local void @udot_lane_x4_loop(ptr noundef %0, i64 noundef %1, ptr noundef readonly captures(none) %2, i64 noundef %3, i32 noundef %4) local_unnamed_addr #4 {
  %6 = tail call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c8()
  %7 = load <vscale x 16 x i8>, ptr %2, align 16
  %8 = icmp sgt i64 %3, 0
  br i1 %8, label %9, label %16

9:
  %10 = shl nsw i64 %1, 1
  %11 = mul nsw i64 %1, 3
  %12 = add i32 %4, 1
  %13 = add i32 %4, 2
  %14 = add i32 %4, 3
  %15 = shl nsw i64 %1, 2
  br label %17

16:
  ret void

17:
  %18 = phi ptr [ %0, %9 ], [ %44, %17 ]
  %19 = phi i64 [ 0, %9 ], [ %43, %17 ]
  %20 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %6, ptr %18)
  %21 = getelementptr inbounds i8, ptr %18, i64 %1
  %22 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %6, ptr %21)
  %23 = getelementptr inbounds i8, ptr %18, i64 %10
  %24 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %6, ptr %23)
  %25 = getelementptr inbounds i8, ptr %18, i64 %11
  %26 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %6, ptr %25)
  %27 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %22, 0
  %28 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %24, 0
  %29 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %26, 0
  %30 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %20, 0
  tail call void @llvm.aarch64.sme.udot.lane.za32.vg1x4.nxv16i8(i32 %4, <vscale x 16 x i8> %30, <vscale x 16 x i8> %27, <vscale x 16 x i8> %28, <vscale x 16 x i8> %29, <vscale x 16 x i8> %7, i32 0)
  %31 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %20, 1
  %32 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %22, 1
  %33 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %24, 1
  %34 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %26, 1
  tail call void @llvm.aarch64.sme.udot.lane.za32.vg1x4.nxv16i8(i32 %12, <vscale x 16 x i8> %31, <vscale x 16 x i8> %32, <vscale x 16 x i8> %33, <vscale x 16 x i8> %34, <vscale x 16 x i8> %7, i32 1)
  %35 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %20, 2
  %36 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %22, 2
  %37 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %24, 2
  %38 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %26, 2
  tail call void @llvm.aarch64.sme.udot.lane.za32.vg1x4.nxv16i8(i32 %13, <vscale x 16 x i8> %35, <vscale x 16 x i8> %36, <vscale x 16 x i8> %37, <vscale x 16 x i8> %38, <vscale x 16 x i8> %7, i32 2)
  %39 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %20, 3
  %40 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %22, 3
  %41 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %24, 3
  %42 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %26, 3
  tail call void @llvm.aarch64.sme.udot.lane.za32.vg1x4.nxv16i8(i32 %14, <vscale x 16 x i8> %39, <vscale x 16 x i8> %40, <vscale x 16 x i8> %41, <vscale x 16 x i8> %42, <vscale x 16 x i8> %7, i32 3)
  %43 = add nuw nsw i64 %19, 1
  %44 = getelementptr inbounds i8, ptr %18, i64 %15
  %45 = icmp eq i64 %43, %3
  br i1 %45, label %16, label %17
}
; count: 0 mov z

declare void @llvm.aarch64.sme.udot.lane.za32.vg1x4.nxv16i8(i32, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, i32 immarg) #3

define dso_local void @udot_x4_vector_arg(ptr noundef %0, i64 noundef %1, <vscale x 16 x i8> %2) local_unnamed_addr #0 {
  %4 = tail call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c8()
  %5 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %0)
  %6 = getelementptr inbounds i8, ptr %0, i64 %1
  %7 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %6)
  %8 = shl nsw i64 %1, 1
  %9 = getelementptr inbounds i8, ptr %0, i64 %8
  %10 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %9)
  %11 = mul nsw i64 %1, 3
  %12 = getelementptr inbounds i8, ptr %0, i64 %11
  %13 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %4, ptr %12)
  %14 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %7, 0
  %15 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %10, 0
  %16 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %13, 0
  %17 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %5, 0
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 0, <vscale x 16 x i8> %17, <vscale x 16 x i8> %14, <vscale x 16 x i8> %15, <vscale x 16 x i8> %16, <vscale x 16 x i8> %2)
  %18 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %5, 1
  %19 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %7, 1
  %20 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %10, 1
  %21 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %13, 1
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 1, <vscale x 16 x i8> %18, <vscale x 16 x i8> %19, <vscale x 16 x i8> %20, <vscale x 16 x i8> %21, <vscale x 16 x i8> %2)
  %22 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %5, 2
  %23 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %7, 2
  %24 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %10, 2
  %25 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %13, 2
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 2, <vscale x 16 x i8> %22, <vscale x 16 x i8> %23, <vscale x 16 x i8> %24, <vscale x 16 x i8> %25, <vscale x 16 x i8> %2)
  %26 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %5, 3
  %27 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %7, 3
  %28 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %10, 3
  %29 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %13, 3
  tail call void @llvm.aarch64.sme.udot.single.za32.vg1x4.nxv16i8(i32 3, <vscale x 16 x i8> %26, <vscale x 16 x i8> %27, <vscale x 16 x i8> %28, <vscale x 16 x i8> %29, <vscale x 16 x i8> %2)
  ret void
}
; count: 0 mov z

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read, inaccessiblemem: readwrite) uwtable vscale_range(1,16) "aarch64_inout_za" "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #4 = { nofree norecurse nosync nounwind memory(argmem: read, inaccessiblemem: readwrite) uwtable vscale_range(1,16) "aarch64_inout_za" "aarch64_pstate_sm_enabled" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }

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
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
