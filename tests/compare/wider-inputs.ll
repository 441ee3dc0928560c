; why: each pair is right only on inputs that are narrower than LangRef's.

declare i8 @unknown()
declare ptr @_Znwm(i64)
declare void @takes(ptr captures(none)) nounwind memory(argmem: write)
@maybe = extern_weak global i8

; Memory and the results of unknown code may be undef.
; check: compare --src-fn loaded_doubled --tgt-fn loaded_added => counterexample
; check: compare --src-fn loaded_doubled --tgt-fn loaded_added --no-undef-input => refines
; check: compare --src-fn loaded_added --tgt-fn loaded_doubled => refines
define i8 @loaded_doubled(ptr %p) {
  %x = load i8, ptr %p
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @loaded_added(ptr %p) {
  %x = load i8, ptr %p
  %r = add i8 %x, %x
  ret i8 %r
}

; check: compare --src-fn given_zero --tgt-fn given_difference => counterexample
define i8 @given_zero() {
  %x = call i8 @unknown()
  ret i8 0
}
define i8 @given_difference() {
  %x = call i8 @unknown()
  %f = freeze i8 %x
  %r = sub i8 %f, %x
  ret i8 %r
}

; An argument that is 2 or 3 passes one test either way, and not the other.
; check: compare --src-fn above_one --tgt-fn above_two => counterexample
define void @above_one(i8 %x) {
  %c = icmp ugt i8 %x, 1
  br i1 %c, label %end, label %other
other:
  br label %end
end:
  ret void
}
define void @above_two(i8 %x) {
  %c = icmp ugt i8 %x, 2
  br i1 %c, label %end, label %other
other:
  br label %end
end:
  ret void
}

; What is assumed is not undef.
; check: compare --src-fn assumed --tgt-fn branched => refines
define void @assumed(i1 %c) {
  call void @llvm.assume(i1 %c)
  ret void
}
define void @branched(i1 %c) {
  br i1 %c, label %end, label %never
never:
  unreachable
end:
  ret void
}

; check: compare --src-fn either_pointer --tgt-fn second_pointer => counterexample
define ptr @either_pointer(ptr noundef %p, ptr noundef %q) {
  %differ = icmp ne ptr %p, %q
  %r = select i1 %differ, ptr %q, ptr %p
  ret ptr %r
}
define ptr @second_pointer(ptr noundef %p, ptr noundef %q) {
  ret ptr %q
}

; check: compare --src-fn is_present --tgt-fn present => counterexample
define i1 @is_present() {
  %r = icmp ne ptr @maybe, null
  ret i1 %r
}
define i1 @present() {
  ret i1 true
}

; check: compare --src-fn makes --tgt-fn makes_without_throwing => counterexample
define ptr @makes() {
  %p = call ptr @_Znwm(i64 8)
  ret ptr %p
}
define ptr @makes_without_throwing() nounwind {
  %p = call ptr @_Znwm(i64 8)
  ret ptr %p
}

; A callee cannot know how large the object is that it writes.
; check: compare --src-fn through_temporary --tgt-fn directly --no-poison-input => no-alarm
define void @through_temporary(ptr noalias writable dereferenceable(1) %p) {
  %temporary = alloca i8
  call void @takes(ptr %temporary)
  call void @llvm.memcpy(ptr %p, ptr %temporary, i64 1, i1 false)
  ret void
}
define void @directly(ptr noalias writable dereferenceable(1) %p) {
  call void @takes(ptr %p)
  ret void
}

; `inbounds` keeps the stores within one object, whichever that is.
; check: compare --src-fn far_apart --tgt-fn one_block => no-alarm
define void @far_apart(i64 noundef %address) {
  %p = inttoptr i64 %address to ptr
  %last = getelementptr inbounds i8, ptr %p, i64 9999
  store i8 0, ptr %p
  store i8 0, ptr %last
  ret void
}
define void @one_block(i64 noundef %address) {
  %p = inttoptr i64 %address to ptr
  %last = getelementptr inbounds i8, ptr %p, i64 9999
  call void @llvm.memmove(ptr %p, ptr %p, i64 10000, i1 false)
  store i8 0, ptr %p
  store i8 0, ptr %last
  ret void
}

; That `inbounds` excuses no other access of AFTER.
; check: compare --src-fn steps --tgt-fn steps_and_overruns => counterexample
define void @steps(i64 noundef %address, ptr %other) {
  %p = inttoptr i64 %address to ptr
  %next = getelementptr inbounds i8, ptr %p, i64 1
  store i8 0, ptr %next
  store i8 0, ptr %other
  ret void
}
define void @steps_and_overruns(i64 noundef %address, ptr %other) {
  %p = inttoptr i64 %address to ptr
  %next = getelementptr inbounds i8, ptr %p, i64 1
  store i8 0, ptr %next
  store i8 0, ptr %other
  %wide = load i64, ptr %other, align 1
  ret void
}

; An object gets out all the same when its address is stored as an integer.
; check: compare --src-fn leaves_pointer --tgt-fn leaves_address => no-alarm
declare ptr @malloc(i64)
define void @leaves_pointer(ptr %out) {
  %object = call ptr @malloc(i64 1)
  store i8 7, ptr %object
  store ptr %object, ptr %out
  ret void
}
define void @leaves_address(ptr %out) {
  %object = call ptr @malloc(i64 1)
  store i8 7, ptr %object
  %address = ptrtoint ptr %object to i64
  store i64 %address, ptr %out
  ret void
}

; Where null is valid, a string may lie there.
; check: compare --src-fn tests_after_strlen --tgt-fn folds_after_strlen => no-proof
declare i64 @strlen(ptr)
define i1 @tests_after_strlen(ptr %p) null_pointer_is_valid {
  %length = call i64 @strlen(ptr %p)
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null
}
define i1 @folds_after_strlen(ptr %p) null_pointer_is_valid {
  %length = call i64 @strlen(ptr %p)
  ret i1 false
}
