; ModuleID = 'größe.c'
source_filename = "gr\C3\B6\C3\9Fe.c"
target datalayout = "e-m:e-p270:32:32-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

%struct.Pair = type { i32, [2 x double], ptr }

$shared = comdat any

@.str = private unnamed_addr constant [6 x i8] c"{;%d\0A\00", align 1
@"größe" = dso_local global %struct.Pair { i32 -1, [2 x double] [double 1.500000e+00, double 0x7FF0000000000000], ptr @.str }, align 8, !dbg !2
@shared = weak_odr thread_local global <4 x i16> <i16 1, i16 2, i16 3, i16 4>, comdat
@labels = internal constant [1 x ptr] [ptr blockaddress(@f, %9)]
@other = alias i32, getelementptr inbounds (i8, ptr @"größe", i64 8)

define dso_local range(i32 0, 7) i32 @f(ptr noundef captures(none) %0, i24 signext %1) #0 !dbg !2 {
  %3 = alloca %struct.Pair, align 8
    #dbg_declare(ptr %3, !2, !DIExpression(DW_OP_plus_uconst, 8), !2)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %3, ptr align 8 %0, i64 32, i1 false)
  %4 = getelementptr inbounds nuw %struct.Pair, ptr %3, i64 0, i32 1, i64 1
  %5 = load double, ptr %4, align 8, !tbaa !2
  %6 = fptosi double %5 to i24
  switch i24 %6, label %9 [
    i24 0, label %7 ; a } in a comment
    i24 1, label %9
  ], !prof !1

7:
  %8 = tail call i32 (ptr, ...) @printf(ptr nonnull @.str, i24 signext %1) #1
  indirectbr ptr %0, [label %9]

9:
  %10 = phi i32 [ %8, %7 ], [ 3, %2 ], [ 3, %2 ]
  %11 = icmp samesign ult i32 %10, 5
  %12 = zext nneg i1 %11 to i32
  %13 = atomicrmw add ptr %0, i32 %12 seq_cst, align 4
  ret i32 %13
}

define internal fastcc { i16, i1 } @g(<4 x i16> %v, <4 x i1> %m, [2 x float] %pair) {
entry:
  %loaded = call <4 x i16> @llvm.masked.load.v4i16.p0(ptr align 2 @shared, <4 x i1> %m, <4 x i16> %v)
  %moved = shufflevector <4 x i16> %loaded, <4 x i16> splat (i16 7), <2 x i32> <i32 5, i32 poison>
  %least = call i16 @llvm.vector.reduce.umin.v2i16(<2 x i16> %moved)
  %x = extractvalue [2 x float] %pair, 1
  %y = call fast float @llvm.fmuladd.f32(float %x, float 2.0, float %x)
  %z = call i16 @llvm.fptoui.sat.i16.f32(float %y)
  %tied = call i16 asm sideeffect "", "=r,0,~{memory}"(i16 %z)
  %r = call { i16, i1 } @llvm.uadd.with.overflow.i16(i16 %least, i16 %tied)
  ret { i16, i1 } %r
}

declare !dbg !2 noundef i32 @printf(ptr noundef readonly, ...) local_unnamed_addr #1

attributes #0 = { nounwind memory(argmem: readwrite) uwtable "frame-pointer"="non-leaf" "target-features"="+lse" }
attributes #1 = { cold "no-trapping-math"="true" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{!"branch_weights", i32 2000, i32 1, i32 2000}
!2 = distinct !DISubprogram(name: "f(", scope: !2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed)
