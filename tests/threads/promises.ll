; What AFTER may not promise of a function that meets other threads, and where `noalias` stops keeping them off.
; check: compare --src-fn counts --tgt-fn counts_alone --max-inputs 300 => inconclusive
; check: compare --src-fn counts_alone --tgt-fn counts => refines
; check: compare --src-fn fences --tgt-fn fences_unseen --max-inputs 300 => inconclusive
; check: compare --src-fn waits --tgt-fn waits_unseen --max-inputs 300 => inconclusive
; check: compare --src-fn waits --tgt-fn waits_on_argument => refines
; check: compare --src-fn reloads_after_integer --tgt-fn forwards_after_integer --max-inputs 300 => inconclusive
; check: compare --src-fn reloads_after_call --tgt-fn forwards_after_call --max-inputs 300 => inconclusive
; check: compare --src-fn reloads_after_result --tgt-fn forwards_after_result --max-inputs 300 => inconclusive
; check: compare --src-fn hands_over --tgt-fn hands_over_read_only --max-inputs 300 => inconclusive
@shown = global i64 0
@go = global i8 0
@done = global i8 0

declare void @keep(ptr)
declare ptr @pass(ptr) memory(none) nounwind willreturn

define i8 @counts(ptr %p) {
  %old = atomicrmw add ptr %p, i8 1 monotonic
  ret i8 %old
}

define i8 @counts_alone(ptr noalias %p) {
  %old = atomicrmw add ptr %p, i8 1 monotonic
  ret i8 %old
}

define void @fences() {
  fence seq_cst
  ret void
}

define void @fences_unseen() memory(none) {
  fence seq_cst
  ret void
}

define i8 @waits(ptr %p) {
  %flag = load atomic i8, ptr %p acquire, align 1
  ret i8 %flag
}

define i8 @waits_unseen(ptr %p) memory(argmem: read) {
  %flag = load atomic i8, ptr %p acquire, align 1
  ret i8 %flag
}

define i8 @waits_on_argument(ptr %p) memory(argmem: readwrite) {
  %flag = load atomic i8, ptr %p acquire, align 1
  ret i8 %flag
}

define i8 @reloads_after_integer(ptr noalias %p) {
  %address = ptrtoint ptr %p to i64
  store i64 %address, ptr @shown
  store i8 1, ptr %p
  store atomic i8 1, ptr @go release, align 1
  %done = load atomic i8, ptr @done acquire, align 1
  %again = load i8, ptr %p
  ret i8 %again
}

define i8 @forwards_after_integer(ptr noalias %p) {
  %address = ptrtoint ptr %p to i64
  store i64 %address, ptr @shown
  store i8 1, ptr %p
  store atomic i8 1, ptr @go release, align 1
  %done = load atomic i8, ptr @done acquire, align 1
  %again = load i8, ptr %p
  ret i8 1
}

define i8 @reloads_after_call(ptr noalias %p) {
  call void @keep(ptr %p)
  store i8 1, ptr %p
  store atomic i8 1, ptr @go release, align 1
  %done = load atomic i8, ptr @done acquire, align 1
  %again = load i8, ptr %p
  ret i8 %again
}

define i8 @forwards_after_call(ptr noalias %p) {
  call void @keep(ptr %p)
  store i8 1, ptr %p
  store atomic i8 1, ptr @go release, align 1
  %done = load atomic i8, ptr @done acquire, align 1
  %again = load i8, ptr %p
  ret i8 1
}

define i8 @reloads_after_result(ptr noalias %p) {
  %same = call ptr @pass(ptr %p)
  store ptr %same, ptr @shown
  store i8 1, ptr %p
  store atomic i8 1, ptr @go release, align 1
  %done = load atomic i8, ptr @done acquire, align 1
  %again = load i8, ptr %p
  ret i8 %again
}

define i8 @forwards_after_result(ptr noalias %p) {
  %same = call ptr @pass(ptr %p)
  store ptr %same, ptr @shown
  store i8 1, ptr %p
  store atomic i8 1, ptr @go release, align 1
  %done = load atomic i8, ptr @done acquire, align 1
  %again = load i8, ptr %p
  ret i8 1
}

@mailbox = global ptr null
@answered = global i32 0

define void @hands_over(ptr %p) {
  store atomic ptr %p, ptr @mailbox release, align 8
  %done = load atomic i32, ptr @answered acquire, align 4
  ret void
}

define void @hands_over_read_only(ptr readonly %p) {
  store atomic ptr %p, ptr @mailbox release, align 8
  %done = load atomic i32, ptr @answered acquire, align 4
  ret void
}
