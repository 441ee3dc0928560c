; A valid module with one of each construct. It is also what the printer is tested on.
source_filename = "every\09thing.c"
target datalayout = "e-p1:32:32-i64:64-ni:7"
target triple = "x86_64-unknown-linux-gnu"
module asm ".text"

%pair = type { i8, %"odd name" }
%"odd name" = type <{ i16, [0 x ptr] }>
%hidden = type opaque
$group = comdat any

@0 = private unnamed_addr constant [3 x i8] c"\FF\22\00", section "text", align 2
@"0" = thread_local(initialexec) addrspace(1) global i128 -170141183460469231731687303715884105728
@floats = weak_odr global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } {
  half 1.5, bfloat 0xR3F80, float 0x7FF4000000000000, double 1.0e-1, x86_fp80 0xK3FFF8000000000000000,
  fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }, comdat($group)
@outside = external dso_local global %hidden, !note !0
@inner = alias i8, getelementptr inbounds inrange(-1, 2) (i8, ptr @0, i64 1)
@chosen = ifunc void (), ptr @resolver
@distance = global i64 sub (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr blockaddress(@control, %end) to i64))

declare i32 @personality(...)
declare void @llvm.assume(i1)
declare noalias ptr @allocate(i64, i64 allocalign) allockind("alloc,zeroed") allocsize(0) memory(inaccessiblemem: readwrite)
declare fastcc range(i8 0, 2) i8 @promises(ptr byval(%pair) align 4, ptr captures(address, ret: address, provenance),
  ptr initializes((0, 2), (4, 8)) dereferenceable(8), float nofpclass(nan pinf)) #0

define ptr @resolver() align 16 {
  ret ptr null
}

define <2 x i8> @values(<2 x i8> %v, float, { i8, [2 x i1] } %s) vscale_range(1,16) {
  %2 = add nuw nsw <2 x i8> %v, splat (i8 1)
  %3 = fmul nnan nsz float %0, -0.0
  %4 = fcmp fast ult float %3, 0x7FF0000000000000
  %5 = select i1 %4, <2 x i8> %2, <2 x i8> <i8 undef, i8 poison>
  %6 = shufflevector <2 x i8> %5, <2 x i8> zeroinitializer, <2 x i32> <i32 3, i32 poison>
  %7 = extractvalue { i8, [2 x i1] } %s, 1, 0
  %8 = zext nneg i1 %7 to i8
  %9 = insertelement <2 x i8> %6, i8 %8, i64 0
  %10 = freeze <2 x i8> %9
  ret <2 x i8> %10
}

define void @memory(ptr %p, ...) {
  %slot = alloca %pair, i32 2
  %error = alloca inalloca swifterror ptr
  %field = getelementptr nusw nuw %pair, ptr %slot, i64 1, i32 1
  %old = load atomic volatile i32, ptr %p syncscope("one") acquire, align 4, !range !{i32 0, i32 9}
  store i64 1, ptr %field
  %both = cmpxchg weak ptr %p, i32 %old, i32 0 acq_rel monotonic
  %sum = atomicrmw uinc_wrap ptr %p, i16 1 seq_cst
  fence release
  %next = va_arg ptr %p, double
  call void asm sideeffect "nop", ""()
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 4) ]
  musttail call void (ptr, ...) @memory(ptr %p, ...)
  ret void
}

define void @control(i8 %x, ptr %p) personality ptr @personality {
  switch i8 %x, label %jump [ i8 -1, label %"a call" ]
jump:
  indirectbr ptr %p, [label %end]
"a call":
  invoke void %p() #0 to label %end unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
end:
  br label %end, !llvm.loop !1
}

define void @funclets(ptr %p) personality ptr @personality {
  invoke void %p() to label %end unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %end
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
end:
  unreachable
}

attributes #0 = { nounwind "key"="value" "denormal-fp-math"="preserve-sign,ieee" }

!notes = !{!0}
!0 = !{!"text", null, i8 1, !{}, !2}
!1 = distinct !{!1}
!2 = !DIBasicType(name: "int", size: 32, ; A comment.
                  encoding: DW_ATE_signed, flags: DIFlagPublic | DIFlagBigEndian)
