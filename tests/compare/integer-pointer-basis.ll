; why: a pointer from `inttoptr` may be based on an argument or not, and no verdict rests on a guess at that.

; check: compare --function src_initialized --max-inputs 300 => tested
define void @src_initialized(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i32 1, ptr %q
  ret void
}

define void @tgt_initialized(ptr initializes((0, 4)) %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i32 1, ptr %q
  ret void
}

; check: compare --function src_read_only --max-inputs 300 => inconclusive
define void @src_read_only(ptr readonly %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i32 1, ptr %q
  ret void
}

define void @tgt_read_only(ptr readonly %p) {
  unreachable
}

; check: compare --function src_no_argument --max-inputs 300 => inconclusive
define void @src_no_argument(i64 %i) memory(argmem: readwrite) {
  %q = inttoptr i64 %i to ptr
  store i32 1, ptr %q
  ret void
}

define void @tgt_no_argument(i64 %i) memory(argmem: readwrite) {
  unreachable
}

; check: compare --function src_write_only --max-inputs 300 => inconclusive
define i32 @src_write_only(ptr writeonly %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  %r = load i32, ptr %q
  ret i32 %r
}

define i32 @tgt_write_only(ptr writeonly %p) {
  ret i32 poison
}

; Any basis allows this read.
; check: compare --function src_allowed => counterexample
define i32 @src_allowed(ptr readonly %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  %r = load i32, ptr %q
  ret i32 %r
}

define i32 @tgt_allowed(ptr readonly %p) {
  ret i32 poison
}

@g = global i8 0

; The callee's argument takes no loan, and its promise still counts.
; check: compare --function src_passed --max-inputs 300 => inconclusive
define i8 @src_passed() {
  call void @write_read_only(ptr inttoptr (i64 ptrtoint (ptr @g to i64) to ptr))
  %r = load i8, ptr @g
  ret i8 %r
}

define i8 @tgt_passed() {
  call void @write_read_only(ptr inttoptr (i64 ptrtoint (ptr @g to i64) to ptr))
  ret i8 7
}

define void @write_read_only(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}
