; why: unknown code does one thing at a time, and only its attributes let the optimizer move it.

declare i1 @ask()
declare void @touch(ptr) memory(argmem: readwrite) willreturn
declare void @take(ptr)
declare i8 @known()

@first = private unnamed_addr constant [2 x i8] c"a\00"
@copy = private unnamed_addr constant [2 x i8] c"a\00"
@other = private unnamed_addr constant [2 x i8] c"b\00"

; A callee that never comes back does not also unwind, so inlining may pass `nounwind` on.
; check: compare --src-fn outer --tgt-fn inlined => refines
define i1 @inner() {
  %answer = call i1 @ask()
  ret i1 %answer
}
define i1 @outer() {
  %answer = call i1 @inner() nounwind
  ret i1 %answer
}
define i1 @inlined() {
  %answer = call i1 @ask() nounwind
  ret i1 %answer
}

; check: compare --src-fn in_order --tgt-fn swapped => no-alarm
; check: compare --src-fn in_order --tgt-fn gives_up => counterexample
define void @in_order() {
  call void @touch(ptr @first)
  call void @touch(ptr @other)
  ret void
}
define void @swapped() {
  call void @touch(ptr @other)
  call void @touch(ptr @first)
  ret void
}
define void @gives_up() {
  unreachable
}

; check: compare --src-fn passes_first --tgt-fn passes_copy => no-alarm
; check: compare --src-fn passes_first --tgt-fn passes_other => counterexample
define void @passes_first() {
  call void @take(ptr @first)
  ret void
}
define void @passes_copy() {
  call void @take(ptr @copy)
  ret void
}
define void @passes_other() {
  call void @take(ptr @other)
  ret void
}

; A call goes by the address, whatever the pointer is based on.
; check: compare --src-fn indirect --tgt-fn promoted => holds
define i8 @indirect(ptr %callee) {
  %result = call i8 %callee()
  ret i8 %result
}
define i8 @promoted(ptr %callee) {
  %is_known = icmp eq ptr %callee, @known
  br i1 %is_known, label %direct, label %general
direct:
  %fast = call i8 @known()
  ret i8 %fast
general:
  %slow = call i8 %callee()
  ret i8 %slow
}

; Returning a pointer captures its address, even if that is null.
; check: compare --src-fn captures --tgt-fn poisons => refines
define ptr @captures(ptr captures(none) %p) {
  ret ptr %p
}
define ptr @poisons(ptr captures(none) %p) {
  ret ptr poison
}
