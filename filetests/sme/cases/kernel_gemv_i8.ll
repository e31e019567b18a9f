; y = W x in int8, with W in plain row-major order, four rows at a time (rows % 4 == 0).
; Each load reads along one row and each dot spans four rows: a transposed tuple.
; test run
; test compile
; target aarch64 has_sme2 svlen=128 vlen=512
; target aarch64 has_sme2 svlen=1024

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define dso_local void @gemv_i8(ptr noundef %0, ptr noundef %1, ptr noundef writeonly captures(none) %2, i64 noundef %3, i64 noundef %4) local_unnamed_addr #0 {
  %6 = icmp sgt i64 %3, 0
  br i1 %6, label %7, label %14

7:
  %8 = icmp sgt i64 %4, 0
  %9 = shl nsw i64 %4, 1
  %10 = mul nsw i64 %4, 3
  %11 = tail call i64 @llvm.vscale.i64()
  %12 = shl nuw nsw i64 %11, 6
  %13 = shl nsw i64 %4, 2
  br label %15

14:
  ret void

15:
  %16 = phi ptr [ %0, %7 ], [ %41, %22 ]
  %17 = phi i64 [ 0, %7 ], [ %40, %22 ]
  tail call void @llvm.aarch64.sme.zero(i32 255)
  br i1 %8, label %18, label %22

18:
  %19 = getelementptr inbounds nuw i8, ptr %16, i64 %4
  %20 = getelementptr inbounds nuw i8, ptr %16, i64 %9
  %21 = getelementptr inbounds nuw i8, ptr %16, i64 %10
  br label %43

22:
  %23 = tail call { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } @llvm.aarch64.sme.read.vg1x4.nxv4i32(i32 0)
  %24 = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } %23, 0
  %25 = tail call i64 @llvm.aarch64.sve.saddv.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %24)
  %26 = trunc i64 %25 to i32
  %27 = getelementptr inbounds nuw i32, ptr %2, i64 %17
  store i32 %26, ptr %27, align 4
  %28 = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } %23, 1
  %29 = tail call i64 @llvm.aarch64.sve.saddv.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %28)
  %30 = trunc i64 %29 to i32
  %31 = getelementptr inbounds nuw i8, ptr %27, i64 4
  store i32 %30, ptr %31, align 4
  %32 = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } %23, 2
  %33 = tail call i64 @llvm.aarch64.sve.saddv.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %32)
  %34 = trunc i64 %33 to i32
  %35 = getelementptr inbounds nuw i8, ptr %27, i64 8
  store i32 %34, ptr %35, align 4
  %36 = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } %23, 3
  %37 = tail call i64 @llvm.aarch64.sve.saddv.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %36)
  %38 = trunc i64 %37 to i32
  %39 = getelementptr inbounds nuw i8, ptr %27, i64 12
  store i32 %38, ptr %39, align 4
  %40 = add nuw nsw i64 %17, 4
  %41 = getelementptr inbounds i8, ptr %16, i64 %13
  %42 = icmp slt i64 %40, %3
  br i1 %42, label %15, label %14

43:
  %44 = phi i64 [ 0, %18 ], [ %76, %43 ]
  %45 = tail call target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c8(i64 %44, i64 %4, i32 4)
  %46 = getelementptr inbounds i8, ptr %1, i64 %44
  %47 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %45, ptr %46)
  %48 = getelementptr inbounds i8, ptr %16, i64 %44
  %49 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %45, ptr %48)
  %50 = getelementptr inbounds i8, ptr %19, i64 %44
  %51 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %45, ptr nonnull %50)
  %52 = getelementptr inbounds i8, ptr %20, i64 %44
  %53 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %45, ptr nonnull %52)
  %54 = getelementptr inbounds i8, ptr %21, i64 %44
  %55 = tail call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount") %45, ptr nonnull %54)
  %56 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %51, 0
  %57 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %53, 0
  %58 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %55, 0
  %59 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %49, 0
  %60 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %47, 0
  tail call void @llvm.aarch64.sme.sdot.single.za32.vg1x4.nxv16i8(i32 0, <vscale x 16 x i8> %59, <vscale x 16 x i8> %56, <vscale x 16 x i8> %57, <vscale x 16 x i8> %58, <vscale x 16 x i8> %60)
  %61 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %49, 1
  %62 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %51, 1
  %63 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %53, 1
  %64 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %55, 1
  %65 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %47, 1
  tail call void @llvm.aarch64.sme.sdot.single.za32.vg1x4.nxv16i8(i32 0, <vscale x 16 x i8> %61, <vscale x 16 x i8> %62, <vscale x 16 x i8> %63, <vscale x 16 x i8> %64, <vscale x 16 x i8> %65)
  %66 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %49, 2
  %67 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %51, 2
  %68 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %53, 2
  %69 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %55, 2
  %70 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %47, 2
  tail call void @llvm.aarch64.sme.sdot.single.za32.vg1x4.nxv16i8(i32 0, <vscale x 16 x i8> %66, <vscale x 16 x i8> %67, <vscale x 16 x i8> %68, <vscale x 16 x i8> %69, <vscale x 16 x i8> %70)
  %71 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %49, 3
  %72 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %51, 3
  %73 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %53, 3
  %74 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %55, 3
  %75 = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %47, 3
  tail call void @llvm.aarch64.sme.sdot.single.za32.vg1x4.nxv16i8(i32 0, <vscale x 16 x i8> %71, <vscale x 16 x i8> %72, <vscale x 16 x i8> %73, <vscale x 16 x i8> %74, <vscale x 16 x i8> %75)
  %76 = add i64 %44, %12
  %77 = icmp slt i64 %76, %4
  br i1 %77, label %43, label %22
}
; count: 0 mov z

declare void @llvm.aarch64.sme.zero(i32 immarg) #1

declare target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c8(i64, i64, i32 immarg) #2

declare { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.aarch64.sve.ld1.pn.x4.nxv16i8(target("aarch64.svcount"), ptr) #3

declare void @llvm.aarch64.sme.sdot.single.za32.vg1x4.nxv16i8(i32, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8>) #4

declare { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } @llvm.aarch64.sme.read.vg1x4.nxv4i32(i32) #5

declare i64 @llvm.aarch64.sve.saddv.nxv4i32(<vscale x 4 x i1>, <vscale x 4 x i32>) #6

declare i64 @llvm.vscale.i64() #7

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) uwtable vscale_range(1,16) "aarch64_new_za" "aarch64_pstate_sm_body" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bf16,+fp-armv8,+fullfp16,+neon,+outline-atomics,+sme,+sme2,+v8a,-fmv" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: read) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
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
