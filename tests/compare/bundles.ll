; The operands of bundles, and bundles on intrinsics.
; check: compare --src-fn names_one --tgt-fn names_other --max-inputs 300 => no-pass
; check: compare --src-fn bundles_intrinsic --tgt-fn leaves_bundle_out --max-inputs 300 => no-proof
; check: compare --src-fn reloads_shown --tgt-fn forwards_shown --max-inputs 300 => no-alarm
; check: compare --src-fn reloads_shown --tgt-fn shows_other_value => counterexample
; check: compare --src-fn reloads_given --tgt-fn forwards_given => counterexample
; check: compare --src-fn shows_argument --tgt-fn shows_uncaptured --max-inputs 300 => no-alarm
declare void @unknown()
declare void @reads() memory(read)

define void @names_one() {
  call void @unknown() ["tag"(metadata !"one")]
  ret void
}

define void @names_other() {
  call void @unknown() ["tag"(metadata !"other")]
  ret void
}

define i8 @bundles_intrinsic(ptr %p) {
  %most = call i8 @llvm.umax.i8(i8 1, i8 2) ["tag"(ptr %p)]
  ret i8 %most
}

define i8 @leaves_bundle_out(ptr %p) {
  ret i8 2
}

define i8 @reloads_shown() {
  %own = alloca i8
  store i8 1, ptr %own
  call void @unknown() ["deopt"(ptr %own)]
  %again = load i8, ptr %own
  ret i8 %again
}

define i8 @forwards_shown() {
  %own = alloca i8
  store i8 1, ptr %own
  call void @unknown() ["deopt"(ptr %own)]
  %again = load i8, ptr %own
  ret i8 1
}

define i8 @shows_other_value() {
  %own = alloca i8
  store i8 2, ptr %own
  call void @unknown() ["deopt"(ptr %own)]
  %again = load i8, ptr %own
  ret i8 1
}

define i8 @reloads_given() {
  %own = alloca i8
  store i8 1, ptr %own
  call void @unknown() ["tag"(ptr %own)]
  %again = load i8, ptr %own
  ret i8 %again
}

define i8 @forwards_given() {
  %own = alloca i8
  store i8 1, ptr %own
  call void @unknown() ["tag"(ptr %own)]
  %again = load i8, ptr %own
  ret i8 1
}

define void @shows_argument(ptr %p) {
  call void @reads() ["deopt"(ptr %p)]
  ret void
}

define void @shows_uncaptured(ptr readonly captures(none) %p) {
  call void @reads() ["deopt"(ptr %p)]
  ret void
}
