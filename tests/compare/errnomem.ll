; why: `errnomem` is the part of `memory(...)` that speaks of `errno`, for loads and stores and for unknown code.

declare ptr @__errno_location() nounwind willreturn memory(none)
declare double @sqrt(double)
declare i32 @peek() nounwind willreturn memory(errnomem: read)
declare i32 @take() nounwind willreturn memory(errnomem: readwrite)

; check: compare --src-fn reads --tgt-fn reads_as_promised => holds
; check: compare --src-fn reads_as_promised --tgt-fn constant => counterexample
; check: compare --src-fn reads --tgt-fn reads_against_promise => counterexample
; check: compare --src-fn reads_against_promise --tgt-fn constant => refines
; check: compare --src-fn reads_as_promised --tgt-fn reads_with_no_leave => counterexample
; check: outcomes --function reads_as_promised => i32 0
; check: outcomes --function reads_against_promise => ub(memory-effects)
define i32 @reads() {
  %errno = call ptr @__errno_location()
  %r = load i32, ptr %errno
  ret i32 %r
}

define i32 @reads_as_promised() memory(errnomem: read) {
  %errno = call ptr @__errno_location()
  %r = load i32, ptr %errno
  ret i32 %r
}

define i32 @reads_against_promise() memory(read, errnomem: none) {
  %errno = call ptr @__errno_location()
  %r = load i32, ptr %errno
  ret i32 %r
}

define i32 @reads_with_no_leave() memory(none) {
  %errno = call ptr @__errno_location()
  %r = load i32, ptr %errno
  ret i32 %r
}

define i32 @constant() {
  ret i32 42
}

; check: compare --src-fn clears --tgt-fn clears_as_promised => holds
; check: compare --src-fn clears --tgt-fn clears_as_reader => counterexample
define void @clears() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  ret void
}

define void @clears_as_promised() memory(errnomem: write) {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  ret void
}

define void @clears_as_reader() memory(errnomem: read) {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  ret void
}

; check: compare --function src_moved => tested
define i32 @src_moved() {
  call double @sqrt(double -1.0)
  %r = call i32 @peek()
  ret i32 %r
}

define i32 @tgt_moved() {
  %r = call i32 @peek()
  call double @sqrt(double -1.0)
  ret i32 %r
}

; check: compare --function src_dropped => tested
define i32 @src_dropped() {
  call double @sqrt(double -1.0)
  %r = call i32 @take()
  call void @clears()
  ret i32 %r
}

define i32 @tgt_dropped() {
  %r = call i32 @take()
  call void @clears()
  ret i32 %r
}

; The same holds of a target's own state.
; check: compare --function src_target => tested
declare i32 @peek_target() nounwind willreturn memory(target_mem0: read)
declare void @set_target() nounwind willreturn memory(target_mem0: write)

define i32 @src_target() {
  call void @set_target()
  %r = call i32 @peek_target()
  ret i32 %r
}

define i32 @tgt_target() {
  %r = call i32 @peek_target()
  call void @set_target()
  ret i32 %r
}
