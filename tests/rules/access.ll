; why: an access needs a well-defined, aligned pointer into the object that it is based on.

@constant = constant i8 5
@variable = global i8 5
@other = global i8 6

; check: outcomes --function load_at --arg 3 => i8 0
; check: outcomes --function load_at --arg 4 => ub(out-of-bounds)
; check: outcomes --function load_at --arg -1 => ub(out-of-bounds)
; check: outcomes --function load_at --arg poison => ub(undefined-address)
; check: outcomes --function load_at --arg undef => ub(undefined-address)
define i8 @load_at(i64 %offset) {
  %slot = alloca i32
  store i32 0, ptr %slot
  %at = getelementptr i8, ptr %slot, i64 %offset
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function store_wide --arg 2 => i8 0
; check: outcomes --function store_wide --arg 3 => ub(out-of-bounds)
define i8 @store_wide(i64 %offset) {
  %slot = alloca i32
  %at = getelementptr i8, ptr %slot, i64 %offset
  store i16 0, ptr %at, align 1
  ret i8 0
}

; check: outcomes --function aligned --arg 4 => i8 0
; check: outcomes --function aligned --arg 2 => ub(misaligned)
define i8 @aligned(i64 %offset) {
  %slot = alloca [8 x i8], align 4
  %at = getelementptr i8, ptr %slot, i64 %offset
  store i32 0, ptr %at, align 4
  ret i8 0
}

; check: outcomes --function aligned_by_luck => i8 0 | ub(misaligned)
define i8 @aligned_by_luck() {
  %slot = alloca i32, align 2
  store i32 0, ptr %slot, align 4
  ret i8 0
}

; check: outcomes --function null --arg true => ub(null-access)
; check: outcomes --function null --arg false => i8 5
define i8 @null(i1 %null) {
  %at = select i1 %null, ptr null, ptr @variable
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function empty --arg true => i8 0
; check: outcomes --function empty --arg false => ub(undefined-address)
define i8 @empty(i1 %null) {
  %at = select i1 %null, ptr null, ptr poison
  store {} zeroinitializer, ptr %at
  ret i8 0
}

; check: outcomes --function device => incomplete
define i8 @device() {
  store volatile i8 0, ptr null
  ret i8 0
}

; check: outcomes --function write --arg true => ub(write-to-constant)
; check: outcomes --function write --arg false => i8 0
define i8 @write(i1 %constant) {
  %at = select i1 %constant, ptr @constant, ptr @variable
  store i8 5, ptr %at
  ret i8 0
}

; check: outcomes --function by_address --arg true => i8 5
; check: outcomes --function by_address --arg false => ub(no-provenance)
define i8 @by_address(i1 %exposes) {
  %shown = select i1 %exposes, ptr @variable, ptr null
  %ignored = ptrtoint ptr %shown to i64
  %address = ptrtoaddr ptr @variable to i64
  %at = inttoptr i64 %address to ptr
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function offset_from_null => ub(no-provenance)
define i8 @offset_from_null() {
  %address = ptrtoint ptr @variable to i64
  %at = getelementptr i8, ptr null, i64 %address
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function right_address_wrong_object => ub(out-of-bounds)
define i8 @right_address_wrong_object() {
  %from = ptrtoint ptr @variable to i64
  %to = ptrtoint ptr @other to i64
  %distance = sub i64 %to, %from
  %at = getelementptr i8, ptr @variable, i64 %distance
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function pointer_through_integer => i8 5
define i8 @pointer_through_integer() {
  %slot = alloca ptr
  store ptr @variable, ptr %slot
  %bits = load i64, ptr %slot, align 1
  store i64 %bits, ptr %slot, align 1
  %at = load ptr, ptr %slot
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function count --arg 2 => i8 0
; check: outcomes --function count --arg 1 => ub(out-of-bounds)
; check: outcomes --function count --arg poison => ub(undefined-size)
define i8 @count(i32 %count) {
  %slots = alloca i16, i32 %count
  store i32 0, ptr %slots, align 2
  ret i8 0
}

; check: outcomes --function uninitialized => i1 false | i1 true
; check: outcomes --function uninitialized --set uninitialized=poison => i1 poison
define i1 @uninitialized() {
  %slot = alloca i1
  %r = load i1, ptr %slot
  ret i1 %r
}

; check: outcomes --function poison_byte --arg 0 => i16 poison
; check: outcomes --function poison_byte --arg 2 => i16 0
define i16 @poison_byte(i64 %offset) {
  %slot = alloca i32
  store i32 0, ptr %slot
  %at = getelementptr i8, ptr %slot, i64 %offset
  store i8 poison, ptr %at
  %r = load i16, ptr %slot
  ret i16 %r
}

; check: outcomes --function padding --arg 0 => i1 true
; check: outcomes --function padding --arg 1 => i1 false | i1 true
define i1 @padding(i64 %offset) {
  %slot = alloca i32
  store i32 0, ptr %slot
  store { i8, i16 } zeroinitializer, ptr %slot
  %at = getelementptr i8, ptr %slot, i64 %offset
  %byte = load i8, ptr %at
  %r = icmp eq i8 %byte, 0
  ret i1 %r
}

@large = global [32 x i8] zeroinitializer
@small = global [16 x i8] zeroinitializer

; LLVM takes a definition of more than 16 bytes to be aligned to 16.
; check: outcomes --function unstated_alignment --arg true => i8 0
; check: outcomes --function unstated_alignment --arg false => i8 0 | ub(misaligned)
define i8 @unstated_alignment(i1 %large) {
  %at = select i1 %large, ptr @large, ptr @small
  %r = load i8, ptr %at, align 16
  ret i8 %r
}
