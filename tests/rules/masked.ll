; why: only the lanes that are on are accessed, so the others may lie anywhere.

@bytes = global [3 x i8] c"\01\02\03"

; check: outcomes --function load --arg 5 --arg 2 => i8 3
; check: outcomes --function load --arg 5 --arg 1 => i8 9
; check: outcomes --function load --arg 8 --arg 0 => ub(out-of-bounds)
; check: outcomes --function load --arg poison --arg 0 => ub(undefined-size)
define i8 @load(i4 %bits, i32 %lane) {
  %mask = bitcast i4 %bits to <4 x i1>
  %all = call <4 x i8> @llvm.masked.load.v4i8.p0(ptr @bytes, <4 x i1> %mask, <4 x i8> splat (i8 9))
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function compress --arg 10 => i8 8
; check: outcomes --function compress --arg 8 => i8 2
; check: outcomes --function compress --arg 15 => ub(out-of-bounds)
define i8 @compress(i4 %bits) {
  %mask = bitcast i4 %bits to <4 x i1>
  call void @llvm.masked.compressstore.v4i8(<4 x i8> <i8 5, i8 6, i8 7, i8 8>, ptr @bytes, <4 x i1> %mask)
  %r = load i8, ptr getelementptr (i8, ptr @bytes, i64 1)
  ret i8 %r
}

; check: outcomes --function scatter --arg 3 => i8 6
; check: outcomes --function scatter --arg 1 => i8 5
; check: outcomes --function scatter --arg 4 => ub(null-access)
define i8 @scatter(i3 %bits) {
  %mask = bitcast i3 %bits to <3 x i1>
  call void @llvm.masked.scatter.v3i8.v3p0(<3 x i8> <i8 5, i8 6, i8 7>, <3 x ptr> <ptr @bytes, ptr @bytes, ptr null>, <3 x i1> %mask)
  %r = load i8, ptr @bytes
  ret i8 %r
}

; check: outcomes --function strided --arg 2 --arg 2 => i8 3
; check: outcomes --function strided --arg 2 --arg 1 => i8 poison
; check: outcomes --function strided --arg 3 --arg 2 => ub(out-of-bounds)
; check: outcomes --function strided --arg 1 --arg 3 => ub(vector-length)
define i8 @strided(i64 %stride, i32 %length) {
  %all = call <2 x i8> @llvm.experimental.vp.strided.load.v2i8.p0.i64(ptr @bytes, i64 %stride, <2 x i1> splat (i1 true), i32 %length)
  %r = extractelement <2 x i8> %all, i32 1
  ret i8 %r
}

; check: outcomes --function first_faulting --arg 0 --arg 0 => i8 1
; check: outcomes --function first_faulting --arg 0 --arg 1 => i8 2 | i8 poison
; check: outcomes --function first_faulting --arg 2 --arg 1 => i8 poison
; check: outcomes --function first_faulting --arg 3 --arg 0 => ub(out-of-bounds)
define i8 @first_faulting(i64 %offset, i32 %lane) {
  %at = getelementptr i8, ptr @bytes, i64 %offset
  %pair = call { <2 x i8>, i32 } @llvm.vp.load.ff.v2i8.p0(ptr align 1 %at, <2 x i1> splat (i1 true), i32 2)
  %all = extractvalue { <2 x i8>, i32 } %pair, 0
  %r = extractelement <2 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function histogram --arg 3 => i8 21
; check: outcomes --function histogram --arg 2 => i8 11
define i8 @histogram(i2 %bits) {
  %mask = bitcast i2 %bits to <2 x i1>
  call void @llvm.experimental.vector.histogram.add.v2p0.i8(<2 x ptr> <ptr @bytes, ptr @bytes>, i8 10, <2 x i1> %mask)
  %r = load i8, ptr @bytes
  ret i8 %r
}

@matrix = global [5 x i16] [i16 1, i16 2, i16 3, i16 4, i16 5]

; check: outcomes --function columns --arg 2 => i16 3
; check: outcomes --function columns --arg 3 => i16 4
; check: outcomes --function columns --arg 4 => ub(out-of-bounds)
define i16 @columns(i64 %stride) {
  %all = call <4 x i16> @llvm.matrix.column.major.load.v4i16.i64(ptr @matrix, i64 %stride, i1 false, i32 2, i32 2)
  call void @llvm.matrix.column.major.store.v4i16.i64(<4 x i16> %all, ptr @matrix, i64 2, i1 false, i32 2, i32 2)
  %r = load i16, ptr getelementptr (i16, ptr @matrix, i64 2)
  ret i16 %r
}

; check: outcomes --function addresses --arg 0 => i64 8
; check: outcomes --function addresses --arg 1 => i64 poison
define i64 @addresses(i32 %lane) {
  %pointers = call <2 x ptr> @llvm.vp.inttoptr.v2p0.v2i64(<2 x i64> splat (i64 8), <2 x i1> splat (i1 true), i32 2)
  %all = call <2 x i64> @llvm.vp.ptrtoint.v2i64.v2p0(<2 x ptr> %pointers, <2 x i1> splat (i1 true), i32 1)
  %r = extractelement <2 x i64> %all, i32 %lane
  ret i64 %r
}

; check: outcomes --function write_after_read --arg 64 --arg 72 => i4 3
; check: outcomes --function write_after_read --arg 72 --arg 64 => i4 -1
; check: outcomes --function write_after_read --arg -8 --arg -4 => i4 poison
define i4 @write_after_read(i64 %read, i64 %written) {
  %a = inttoptr i64 %read to ptr
  %b = inttoptr i64 %written to ptr
  %mask = call <4 x i1> @llvm.loop.dependence.war.mask.v4i1(ptr %a, ptr %b, i64 4)
  %r = bitcast <4 x i1> %mask to i4
  ret i4 %r
}

; check: outcomes --function read_after_write --arg 72 --arg 64 => i4 3
; check: outcomes --function read_after_write --arg 64 --arg 64 => i4 -1
define i4 @read_after_write(i64 %written, i64 %read) {
  %a = inttoptr i64 %written to ptr
  %b = inttoptr i64 %read to ptr
  %mask = call <4 x i1> @llvm.loop.dependence.raw.mask.v4i1(ptr %a, ptr %b, i64 4)
  %r = bitcast <4 x i1> %mask to i4
  ret i4 %r
}
