; why: a running program's `errno` is `errnomem`, unless it is reached through an argument.

@other = global i32 7

declare ptr @__errno_location() nounwind willreturn memory(none)
declare double @sqrt(double)

define void @set_errno() memory(errnomem: write) {
  %errno = call ptr @__errno_location()
  store i32 5, ptr %errno
  ret void
}

define i32 @get(ptr %p) memory(read, errnomem: none) {
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @get_kept(ptr %holder) memory(read, errnomem: none) {
  %p = load ptr, ptr %holder
  %r = load i32, ptr %p
  ret i32 %r
}

; check: outcomes --function through_argument => i32 5
define i32 @through_argument() {
  call void @set_errno()
  %errno = call ptr @__errno_location()
  %r = call i32 @get(ptr %errno)
  ret i32 %r
}

; check: outcomes --function through_memory --arg false => i32 7
; check: outcomes --function through_memory --arg true => ub(memory-effects)
define i32 @through_memory(i1 %is_errno) {
  %holder = alloca ptr
  %errno = call ptr @__errno_location()
  %p = select i1 %is_errno, ptr %errno, ptr @other
  store ptr %p, ptr %holder
  %r = call i32 @get_kept(ptr %holder)
  ret i32 %r
}

define void @pure() memory(none) {
  call void @set_errno()
  ret void
}

; check: outcomes --function in_callee => ub(memory-effects)
define void @in_callee() {
  call void @pure()
  ret void
}

; What the library reported counts as written.
; check: outcomes --function reported --arg -1.0 => i32 33
; check: outcomes --function reported --arg 1.0 => i32 poison
; check: compare --src-fn reported_always --tgt-fn domain => holds
; check: compare --src-fn reported_always --tgt-fn other_code => counterexample
define i32 @reported(double %x) memory(errnomem: write) {
  call double @sqrt(double %x)
  %errno = call ptr @__errno_location()
  %r = load i32, ptr %errno
  ret i32 %r
}

define i32 @reported_always() {
  %r = call i32 @reported(double -1.0)
  ret i32 %r
}

define i32 @domain() {
  call double @sqrt(double -1.0)
  ret i32 33
}

define i32 @other_code() {
  call i32 @domain()
  ret i32 34
}

; A library function is held to its caller's promise.
; check: outcomes --function pure_root --arg -1.0 => ub(memory-effects)
; check: outcomes --function pure_root --arg 4.0 => i1 true
; check: compare --src-fn parses --tgt-fn parses_purely => counterexample
; check: compare --src-fn parses_purely --tgt-fn parses => refines
@huge = constant [21 x i8] c"99999999999999999999\00"
declare i64 @strtol(ptr, ptr, i32)

define i1 @pure_root(double %x) memory(none) {
  call double @sqrt(double %x)
  ret i1 true
}

define void @parses() {
  call i64 @strtol(ptr @huge, ptr null, i32 10)
  ret void
}

define void @parses_purely() memory(read) {
  call i64 @strtol(ptr @huge, ptr null, i32 10)
  ret void
}

; check: outcomes --function after_sincos => i32 33
declare void @sincos(double, ptr, ptr)

define i32 @after_sincos() {
  %result = alloca double
  call void @sincos(double 0x7FF0000000000000, ptr %result, ptr %result)
  %errno = call ptr @__errno_location()
  %r = load i32, ptr %errno
  ret i32 %r
}

; The real library reports an error that its declaration denies. That is no UB, and another library may not.
; check: outcomes --function through_pointer => incomplete
declare double @log(double) memory(none)

define i1 @through_pointer() {
  %r = call i1 @pure_call(ptr @log)
  ret i1 %r
}

; check: outcomes --function root_through_pointer => ub(memory-effects)
define i1 @root_through_pointer() {
  %r = call i1 @pure_call(ptr @sqrt)
  ret i1 %r
}

define i1 @pure_call(ptr %callee) memory(none) {
  call double %callee(double -1.0)
  ret i1 true
}
