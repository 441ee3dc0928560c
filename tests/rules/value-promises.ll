; why: an attribute or metadata on a value gives poison or UB, as LangRef says of each.

@word = global i32 0, align 4
@fixed = constant i32 0

; check: outcomes --function noundef --arg 1 => i8 1
; check: outcomes --function noundef --arg poison => ub(noundef)
; check: outcomes --function noundef --arg undef => ub(noundef)
define i8 @noundef(i8 noundef %value) {
  ret i8 %value
}

; check: outcomes --function noundef_result --arg -1 => i8 -1
; check: outcomes --function noundef_result --arg -2 => ub(noundef)
define noundef i8 @noundef_result(i8 %known) {
  %r = or i8 undef, %known
  ret i8 %r
}

; check: outcomes --function nopoison --arg undef => i1 false | i1 true
; check: outcomes --function nopoison --arg poison => ub(nopoison)
define i1 @nopoison(i1 nopoison %value) {
  ret i1 %value
}

; check: outcomes --function range --arg -2 => i8 -2
; check: outcomes --function range --arg 2 => i8 2
; check: outcomes --function range --arg 3 => i8 poison
; check: outcomes --function range --arg -3 => i8 poison
define i8 @range(i8 range(i8 -2, 3) %value) {
  ret i8 %value
}

; check: outcomes --function empty_range --arg 0 => i8 poison
define range(i8 0, 0) i8 @empty_range(i8 %value) {
  ret i8 %value
}

define i8 @same(i8 %value) {
  ret i8 %value
}

; check: outcomes --function two_ranges --arg 1 => i8 1
; check: outcomes --function two_ranges --arg 2 => i8 poison
; check: outcomes --function two_ranges --arg 8 => i8 8
; check: outcomes --function two_ranges --arg 10 => i8 poison
; check: outcomes --function two_ranges --arg -1 => i8 poison
define i8 @two_ranges(i8 %value) {
  %r = call range(i8 0, 10) i8 @same(i8 %value), !range !{i8 8, i8 2}
  ret i8 %r
}

; check: outcomes --function nofpclass --arg 0.0 => i32 0
; check: outcomes --function nofpclass --arg -0.0 => i32 poison
define i32 @nofpclass(float nofpclass(nzero nan) %value) {
  %r = bitcast float %value to i32
  ret i32 %r
}

define i1 @is_word(ptr %pointer) {
  %r = icmp eq ptr %pointer, @word
  ret i1 %r
}

; check: outcomes --function nonnull --arg false => i1 true
; check: outcomes --function nonnull --arg true => i1 poison
; check: outcomes --function nonnull --arg true --set nonnull=ub => ub(nonnull)
define i1 @nonnull(i1 %null) {
  %pointer = select i1 %null, ptr null, ptr @word
  %r = call i1 @is_word(ptr nonnull %pointer)
  ret i1 %r
}

; check: outcomes --function align --arg 0 => i1 true
; check: outcomes --function align --arg 2 => i1 poison
define i1 @align(i64 %offset) {
  %pointer = getelementptr i8, ptr @word, i64 %offset
  %r = call i1 @is_word(ptr align 4 %pointer)
  ret i1 %r
}

; check: outcomes --function dereferenceable --arg 2 => i1 false
; check: outcomes --function dereferenceable --arg 3 => ub(dereferenceable)
; check: outcomes --function dereferenceable --arg poison => ub(dereferenceable)
define i1 @dereferenceable(i64 %offset) {
  %pointer = getelementptr i8, ptr @word, i64 %offset
  %r = call i1 @is_word(ptr dereferenceable(2) %pointer)
  ret i1 %r
}

; check: outcomes --function or_null --arg true => i1 false
; check: outcomes --function or_null --arg false => ub(dereferenceable)
define i1 @or_null(i1 %null) {
  %pointer = select i1 %null, ptr null, ptr @word
  %r = call i1 @is_word(ptr dereferenceable_or_null(5) %pointer)
  ret i1 %r
}

; check: outcomes --function writable --arg false => i1 true
; check: outcomes --function writable --arg true => ub(dereferenceable)
define i1 @writable(i1 %constant) {
  %pointer = select i1 %constant, ptr @fixed, ptr @word
  %r = call i1 @is_word(ptr writable dereferenceable(4) %pointer)
  ret i1 %r
}

define void @build(ptr sret(i32) %result) {
  ret void
}

; check: outcomes --function sret --arg 0 => i8 0
; check: outcomes --function sret --arg 4 => ub(dereferenceable)
define i8 @sret(i64 %offset) {
  %pointer = getelementptr i8, ptr @word, i64 %offset
  call void @build(ptr sret(i32) %pointer)
  ret i8 0
}

; check: outcomes --function returned --arg 1 --arg 0 => i8 1
; check: outcomes --function returned --arg 1 --arg 1 => ub(returned)
define i8 @returned(i8 returned %value, i8 %more) {
  %r = add i8 %value, %more
  ret i8 %r
}

; check: outcomes --function load_range --arg 1 => i32 1
; check: outcomes --function load_range --arg 2 => i32 poison
; check: outcomes --function load_range --arg 5 => i32 5
define i32 @load_range(i32 %value) {
  store i32 %value, ptr @word
  %r = load i32, ptr @word, !range !{i32 0, i32 2, i32 5, i32 6}
  ret i32 %r
}

; check: outcomes --function load_noundef --arg 1 => i32 1
; check: outcomes --function load_noundef --arg 2 => ub(noundef)
; check: outcomes --function load_noundef --arg undef => ub(noundef)
define i32 @load_noundef(i32 %value) {
  store i32 %value, ptr @word
  %r = load i32, ptr @word, !range !{i32 0, i32 2}, !noundef !{}
  ret i32 %r
}

; check: outcomes --function load_pointer --arg 8 => i64 8
; check: outcomes --function load_pointer --arg 0 => i64 poison
; check: outcomes --function load_pointer --arg 4 => i64 poison
define i64 @load_pointer(i64 %address) {
  %slot = alloca ptr
  %stored = inttoptr i64 %address to ptr
  store ptr %stored, ptr %slot
  %loaded = load ptr, ptr %slot, !nonnull !{}, !align !{i64 8}
  %r = ptrtoint ptr %loaded to i64
  ret i64 %r
}

; check: outcomes --function load_dereferenceable --arg 0 => i8 0
; check: outcomes --function load_dereferenceable --arg 1 => ub(dereferenceable)
define i8 @load_dereferenceable(i64 %offset) {
  %slot = alloca ptr
  %stored = getelementptr i8, ptr @word, i64 %offset
  store ptr %stored, ptr %slot
  %loaded = load ptr, ptr %slot, !dereferenceable !{i64 4}
  ret i8 0
}
