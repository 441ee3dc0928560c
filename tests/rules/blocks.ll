; why: a block operation keeps poison and provenance byte by byte, and needs its pointers only if it has a length.

@bytes = global [8 x i8] c"\01\02\03\04\05\06\07\08", align 4

; check: outcomes --function memcpy --arg 2 --arg 2 => i8 1
; check: outcomes --function memcpy --arg 0 --arg 2 => i8 1
; check: outcomes --function memcpy --arg 1 --arg 2 => ub(overlapping-copy)
; check: outcomes --function memcpy --arg 6 --arg 3 => ub(out-of-bounds)
; check: outcomes --function memcpy --arg 2 --arg 0 => i8 3
; check: outcomes --function memcpy --arg 2 --arg poison => ub(undefined-size)
; check: outcomes --function memcpy --arg 2 --arg undef => ub(undefined-size)
define i8 @memcpy(i64 %offset, i64 %length) {
  %to = getelementptr i8, ptr @bytes, i64 %offset
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr @bytes, i64 %length, i1 false)
  %r = load i8, ptr %to
  ret i8 %r
}

; check: outcomes --function memmove => i8 2
define i8 @memmove() {
  call void @llvm.memmove.p0.p0.i64(ptr getelementptr (i8, ptr @bytes, i64 1), ptr @bytes, i64 2, i1 false)
  %r = load i8, ptr getelementptr (i8, ptr @bytes, i64 2)
  ret i8 %r
}

; check: outcomes --function nowhere --arg 0 => i8 0
; check: outcomes --function nowhere --arg 1 => ub(undefined-address)
define i8 @nowhere(i64 %length) {
  call void @llvm.memset.p0.i64(ptr poison, i8 0, i64 %length, i1 false)
  ret i8 0
}

; check: outcomes --function memset --arg 1 => i16 257
; check: outcomes --function memset --arg poison => i16 poison
define i16 @memset(i8 %value) {
  call void @llvm.memset.p0.i64(ptr align 4 @bytes, i8 %value, i64 2, i1 false)
  %r = load i16, ptr @bytes
  ret i16 %r
}

; check: outcomes --function keeps_provenance => i8 1
define i8 @keeps_provenance() {
  %from = alloca { ptr, i8 }
  %to = alloca { ptr, i8 }
  store { ptr, i8 } { ptr @bytes, i8 poison }, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  %at = load ptr, ptr %to
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function elements --arg 4 => i8 0
; check: outcomes --function elements --arg 3 => ub(misaligned)
define i8 @elements(i32 %length) {
  call void @llvm.memset.element.unordered.atomic.p0.i32(ptr align 2 @bytes, i8 0, i32 %length, i32 2)
  %r = load i8, ptr @bytes
  ret i8 %r
}

; check: outcomes --function pattern --arg 1 => i8 4
; check: outcomes --function pattern --arg 2 => i8 9
; check: outcomes --function pattern --arg 3 => ub(out-of-bounds)
define i8 @pattern(i64 %count) {
  call void @llvm.experimental.memset.pattern.p0.a3i8.i64(ptr @bytes, [3 x i8] c"\09\08\07", i64 %count, i1 false)
  %r = load i8, ptr getelementptr (i8, ptr @bytes, i64 3)
  ret i8 %r
}
