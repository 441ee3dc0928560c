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

; check: compare --src-fn passes_first --tgt-fn passes_copy => refines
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

; The same holds for undef, and for a store.
; check: compare --src-fn publishes --tgt-fn publishes_poison => refines
@published = global ptr null
define void @publishes(ptr captures(none) %p) {
  store ptr %p, ptr @published
  ret void
}
define void @publishes_poison(ptr captures(none) %p) {
  store ptr poison, ptr @published
  ret void
}

; A call that has moved must not be given the behaviour of the one whose place it takes.
; check: compare --src-fn private_first --tgt-fn private_last => no-alarm
declare void @private() memory(inaccessiblemem: readwrite) willreturn nounwind
declare void @public() willreturn
define void @private_first() {
  call void @private()
  call void @public()
  ret void
}
define void @private_last() {
  call void @public()
  call void @private()
  ret void
}

; Nor may that cut the two sides short after different calls, by unwinding or by never coming back.
; check: compare --src-fn private_then_two --tgt-fn two_then_private => no-alarm
; It may not move up, though: it may have UB, and BEFORE need not get to it.
; check: compare --src-fn two_then_private --tgt-fn private_then_two => no-pass
; check: compare --src-fn private_then_two --tgt-fn private_first => counterexample
define void @private_then_two() {
  call void @private()
  call void @public()
  call void @public()
  ret void
}
define void @two_then_private() {
  call void @public()
  call void @public()
  call void @private()
  ret void
}

; check: compare --src-fn private_then_asks --tgt-fn asks_then_private => no-alarm
; check: compare --src-fn asks_then_private --tgt-fn private_then_asks => counterexample
define void @private_then_asks() {
  call void @private() nounwind
  call i1 @ask() nounwind
  call i1 @ask() nounwind
  ret void
}
define void @asks_then_private() {
  call i1 @ask() nounwind
  call i1 @ask() nounwind
  call void @private() nounwind
  ret void
}

; Reading a constant is no effect, for unknown code too.
; check: compare --src-fn lends_constant --tgt-fn lends_constant_purely => refines
; check: compare --src-fn lends_variable --tgt-fn lends_variable_purely => counterexample
define void @lends_constant() {
  call void @touch(ptr @first)
  ret void
}
define void @lends_constant_purely() memory(none) {
  call void @touch(ptr @first)
  ret void
}
define void @lends_variable() {
  call void @touch(ptr @published)
  ret void
}
define void @lends_variable_purely() memory(none) {
  call void @touch(ptr @published)
  ret void
}

; A function that only `!callees` names can be called.
; check: compare --src-fn either --tgt-fn always_known => counterexample
declare i8 @listed()
define i8 @either(ptr %callee) {
  %result = call i8 %callee(), !callees !{ptr @known, ptr @listed}
  ret i8 %result
}
define i8 @always_known(ptr %callee) {
  %result = call i8 @known()
  ret i8 %result
}

; An argument can be a function, or lie in the upper half of the address space, without a proof's help.
; check: compare --src-fn is_known --tgt-fn never --no-prove => counterexample
; check: compare --src-fn is_high --tgt-fn never --no-prove => counterexample
define i1 @is_known(ptr dereferenceable(1) %p) {
  %is = icmp eq ptr %p, @known
  ret i1 %is
}
define i1 @is_high(ptr dereferenceable(1) %p) {
  %is = icmp slt ptr %p, null
  ret i1 %is
}
define i1 @never(ptr dereferenceable(1) %p) {
  ret i1 false
}

; An argument is returned even where the result's attributes make poison of it.
; check: compare --src-fn in_range --tgt-fn returned_in_range => refines
define range(i8 0, 4) i8 @in_range(i8 %x) {
  ret i8 %x
}
define range(i8 0, 4) i8 @returned_in_range(i8 returned %x) {
  ret i8 %x
}
