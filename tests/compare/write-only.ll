; why: memory that may only be written can be read back, whoever wrote it during the call and by whichever way.

@g = global i32 7
declare void @unknown()
declare void @fill(ptr)

; check: compare --function src_global => tested
define i32 @src_global() memory(write) {
  call void @unknown()
  %r = load i32, ptr @g
  ret i32 %r
}

define i32 @tgt_global() memory(write) {
  call void @unknown()
  ret i32 3
}

; check: compare --function src_argument => tested
define i32 @src_argument(ptr writeonly %p) {
  call void @fill(ptr captures(none) %p)
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @tgt_argument(ptr writeonly %p) {
  call void @fill(ptr captures(none) %p)
  ret i32 3
}

; check: compare --function src_before => refines
define i32 @src_before() memory(write) {
  %r = load i32, ptr @g
  call void @unknown()
  ret i32 %r
}

define i32 @tgt_before() memory(write) {
  call void @unknown()
  ret i32 3
}

; check: outcomes --function both_ways => i32 4
define i32 @both_ways() {
  %r = call i32 @store_and_load(ptr @g)
  ret i32 %r
}

define i32 @store_and_load(ptr %p) memory(write, argmem: readwrite) {
  store i32 4, ptr %p
  %r = load i32, ptr @g
  ret i32 %r
}

; check: outcomes --function other_pointer => i32 4
define i32 @other_pointer() {
  %r = call i32 @store_around(ptr @g, ptr @g)
  ret i32 %r
}

; check: outcomes --function other_bytes => i32 poison
define i32 @other_bytes() {
  %slot = alloca i32
  %r = call i32 @store_around(ptr @g, ptr %slot)
  ret i32 %r
}

define i32 @store_around(ptr writeonly %p, ptr %q) {
  store i32 4, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; Unknown code that writes only its own memory shows nothing.
; check: compare --function src_inaccessible => refines
define i32 @src_inaccessible() memory(write) {
  call void @unknown() memory(inaccessiblemem: write)
  %r = load i32, ptr @g
  ret i32 %r
}

define i32 @tgt_inaccessible() memory(write) {
  call void @unknown() memory(inaccessiblemem: write)
  ret i32 3
}
