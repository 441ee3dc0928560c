; why: each flag of getelementptr gives poison when it is broken. A result says whether the pointer moved.

@bytes = global [4 x i8] zeroinitializer

; check: outcomes --function inbounds --arg 4 => i1 true
; check: outcomes --function inbounds --arg 5 => i1 poison
; check: outcomes --function inbounds --arg -1 => i1 poison
; check: outcomes --function inbounds --arg poison => i1 poison
define i1 @inbounds(i64 %offset) {
  %at = getelementptr inbounds i8, ptr @bytes, i64 %offset
  %r = icmp ne ptr %at, @bytes
  ret i1 %r
}

; check: outcomes --function each_step --arg 1 --arg -4 => i1 false
; check: outcomes --function each_step --arg 2 --arg -8 => i1 poison
define i1 @each_step(i64 %out, i64 %back) {
  %at = getelementptr inbounds [4 x i8], ptr @bytes, i64 %out, i64 %back
  %r = icmp ne ptr %at, @bytes
  ret i1 %r
}

; check: outcomes --function from_outside --arg 0 => i1 true
; check: outcomes --function from_outside --arg -8 => i1 poison
define i1 @from_outside(i64 %offset) {
  %outside = getelementptr i8, ptr @bytes, i64 8
  %at = getelementptr inbounds i8, ptr %outside, i64 %offset
  %r = icmp ne ptr %at, @bytes
  ret i1 %r
}

; check: outcomes --function from_null --arg 0 => i1 false
; check: outcomes --function from_null --arg 1 => i1 poison
define i1 @from_null(i64 %offset) {
  %at = getelementptr inbounds i8, ptr null, i64 %offset
  %r = icmp ne ptr %at, null
  ret i1 %r
}

; check: outcomes --function nuw --arg -17 => i64 -1
; check: outcomes --function nuw --arg -16 => i64 poison
define i64 @nuw(i64 %offset) {
  %at = getelementptr nuw i8, ptr inttoptr (i64 16 to ptr), i64 %offset
  %r = ptrtoint ptr %at to i64
  ret i64 %r
}

; check: outcomes --function nuw_inside --arg 1 => i1 true
; check: outcomes --function nuw_inside --arg -1 => i1 poison
define i1 @nuw_inside(i64 %offset) {
  %at = getelementptr nuw i8, ptr getelementptr (i8, ptr @bytes, i64 2), i64 %offset
  %r = icmp ne ptr %at, @bytes
  ret i1 %r
}

; check: outcomes --function nusw --arg -8 => i64 0
; check: outcomes --function nusw --arg -9 => i64 poison
; check: outcomes --function nusw --arg 4611686018427387904 => i64 poison
; check: outcomes --function nusw --arg 18446744073709551616 => i64 poison
define i64 @nusw(i128 %count) {
  %at = getelementptr nusw i16, ptr inttoptr (i64 16 to ptr), i128 %count
  %r = ptrtoint ptr %at to i64
  ret i64 %r
}

; check: outcomes --function plain --arg -9 => i64 -2
; check: outcomes --function plain --arg 18446744073709551616 => i64 16
define i64 @plain(i128 %count) {
  %at = getelementptr i16, ptr inttoptr (i64 16 to ptr), i128 %count
  %r = ptrtoint ptr %at to i64
  ret i64 %r
}

; check: outcomes --function lanes --arg 0 => i1 true
; check: outcomes --function lanes --arg 1 => i1 poison
define i1 @lanes(i32 %lane) {
  %all = getelementptr inbounds i8, ptr @bytes, <2 x i64> <i64 4, i64 5>
  %at = extractelement <2 x ptr> %all, i32 %lane
  %r = icmp ne ptr %at, @bytes
  ret i1 %r
}

; check: outcomes --function masked --arg -4 => i8 7
; check: outcomes --function masked --arg poison => ub(undefined-address)
define i8 @masked(i64 %mask) {
  %slot = alloca i32, align 4
  store i8 7, ptr %slot
  %tagged = getelementptr i8, ptr %slot, i64 3
  %at = call ptr @llvm.ptrmask.p0.i64(ptr %tagged, i64 %mask)
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function neighbours --arg 0 => i1 false
; check: outcomes --function neighbours --arg 1 => i1 false | i1 true
define i1 @neighbours(i64 %offset) {
  %a = alloca i8
  %b = alloca i8
  %at = getelementptr i8, ptr %a, i64 %offset
  %r = icmp eq ptr %at, %b
  ret i1 %r
}

; check: outcomes --function from_integer --arg 4 => i1 true
; check: outcomes --function from_integer --arg 8 => i1 poison
define i1 @from_integer(i64 %offset) {
  %address = ptrtoint ptr @bytes to i64
  %base = inttoptr i64 %address to ptr
  %at = getelementptr inbounds i8, ptr %base, i64 %offset
  %r = icmp ne ptr %at, %base
  ret i1 %r
}
