; What the common passes rightly do to bundles, labels and volatile loads.
; check: compare --src-fn reloads_after_deopt --tgt-fn forwards_over_deopt --max-inputs 300 => no-alarm
; check: compare --src-fn reloads_after_bundle --tgt-fn forwards_over_bundle => counterexample
; check: compare --src-fn gives_label --tgt-fn gives_dead_label --max-inputs 300 => no-alarm
; check: compare --src-fn puts_back --tgt-fn leaves --max-inputs 300 => no-alarm
; check: compare --src-fn puts_back --tgt-fn puts_other => counterexample
declare void @reads() memory(read)

define i8 @reloads_after_deopt(ptr %p) {
  store i8 1, ptr %p
  call void @reads() ["deopt"()]
  %again = load i8, ptr %p
  ret i8 %again
}

define i8 @forwards_over_deopt(ptr %p) {
  store i8 1, ptr %p
  call void @reads() ["deopt"()]
  %again = load i8, ptr %p
  ret i8 1
}

define i8 @reloads_after_bundle(ptr %p) {
  store i8 1, ptr %p
  call void @reads() ["any"()]
  %again = load i8, ptr %p
  ret i8 %again
}

define i8 @forwards_over_bundle(ptr %p) {
  store i8 1, ptr %p
  call void @reads() ["any"()]
  %again = load i8, ptr %p
  ret i8 1
}

define void @labelled() {
  br label %dead
dead:
  unreachable
}

define ptr @gives_label() {
  ret ptr blockaddress(@labelled, %dead)
}

define ptr @gives_dead_label() {
  ret ptr inttoptr (i32 1 to ptr)
}

define void @puts_back(ptr %p) {
  %seen = load volatile i8, ptr %p
  store i8 %seen, ptr %p
  ret void
}

define void @leaves(ptr %p) {
  %seen = load volatile i8, ptr %p
  ret void
}

define void @puts_other(ptr %p) {
  %seen = load volatile i8, ptr %p
  %other = add i8 %seen, 1
  store i8 %other, ptr %p
  ret void
}
