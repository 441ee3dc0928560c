; why: `initializes` hides old bytes only from its own argument, and ends them only if the call returns.

@g = global i8 0
@kept = global ptr null
declare void @fill(ptr initializes((0, 1))) memory(argmem: readwrite) nounwind
declare void @fill_quietly(ptr initializes((0, 1))) memory(argmem: readwrite) nounwind willreturn
declare void @fill_from(ptr initializes((0, 1)), ptr) memory(argmem: readwrite) nounwind
declare void @fill_twice(ptr initializes((0, 1)), ptr initializes((0, 1))) memory(argmem: readwrite) nounwind
declare void @fill_freely(ptr initializes((0, 1))) nounwind
declare void @fill_or_throw(ptr initializes((0, 1))) memory(argmem: readwrite)

; check: compare --function src_dead => refines
define void @src_dead(ptr %p) {
  store i8 1, ptr %p
  call void @fill(ptr %p)
  ret void
}

define void @tgt_dead(ptr %p) {
  call void @fill(ptr %p)
  ret void
}

; check: compare --function src_quiet => refines
define void @src_quiet(ptr %p) {
  store i8 1, ptr %p
  call void @fill_quietly(ptr %p)
  ret void
}

define void @tgt_quiet(ptr %p) {
  call void @fill_quietly(ptr %p)
  ret void
}

; check: compare --function src_second_pointer => counterexample
define void @src_second_pointer(ptr %p) {
  store i8 1, ptr %p
  call void @fill_from(ptr %p, ptr %p)
  ret void
}

define void @tgt_second_pointer(ptr %p) {
  call void @fill_from(ptr %p, ptr %p)
  ret void
}

; check: compare --function src_twice => refines
define void @src_twice(ptr %p) {
  store i8 1, ptr %p
  call void @fill_twice(ptr %p, ptr %p)
  ret void
}

define void @tgt_twice(ptr %p) {
  call void @fill_twice(ptr %p, ptr %p)
  ret void
}

; check: compare --function src_global => counterexample
define void @src_global() {
  store i8 1, ptr @g
  call void @fill_freely(ptr @g)
  ret void
}

define void @tgt_global() {
  call void @fill_freely(ptr @g)
  ret void
}

; check: compare --function src_slot => refines
define void @src_slot() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @fill_freely(ptr %p)
  ret void
}

define void @tgt_slot() {
  %p = alloca i8
  call void @fill_freely(ptr %p)
  ret void
}

; check: compare --function src_escaped_slot => counterexample
define void @src_escaped_slot() {
  %p = alloca i8
  store ptr %p, ptr @kept
  store i8 1, ptr %p
  call void @fill_freely(ptr %p)
  ret void
}

define void @tgt_escaped_slot() {
  %p = alloca i8
  store ptr %p, ptr @kept
  call void @fill_freely(ptr %p)
  ret void
}

; check: compare --function src_unwinds => counterexample
define void @src_unwinds(ptr %p) {
  store i8 1, ptr %p
  call void @fill_or_throw(ptr %p)
  ret void
}

define void @tgt_unwinds(ptr %p) {
  call void @fill_or_throw(ptr %p)
  ret void
}

; check: compare --function src_dead_on_unwind => refines
define void @src_dead_on_unwind(ptr %p) {
  store i8 1, ptr %p
  call void @fill_or_throw(ptr dead_on_unwind writable dereferenceable(1) %p)
  ret void
}

define void @tgt_dead_on_unwind(ptr %p) {
  call void @fill_or_throw(ptr dead_on_unwind writable dereferenceable(1) %p)
  ret void
}

; check: compare --function src_slot_unwinds => refines
define void @src_slot_unwinds() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @fill_or_throw(ptr %p)
  ret void
}

define void @tgt_slot_unwinds() {
  %p = alloca i8
  call void @fill_or_throw(ptr %p)
  ret void
}

; A byte that is not written becomes undef under both.
; check: compare --function src_dead_on_return => counterexample
define void @src_dead_on_return(ptr %p) {
  ret void
}

define void @tgt_dead_on_return(ptr initializes((0, 1)) dead_on_return %p) {
  ret void
}

; Poison becomes undef, and no longer does.
; check: compare --function src_dropped => counterexample
define void @src_dropped(ptr initializes((0, 1)) %p, ptr %q) {
  store i8 poison, ptr %q
  ret void
}

define void @tgt_dropped(ptr %p, ptr %q) {
  store i8 poison, ptr %q
  ret void
}

declare void @take(ptr)

; Old bytes are hidden on both sides, and null breaks the promise on both.
; check: compare --function src_repeated --max-inputs 300 => inconclusive
define void @src_repeated(ptr initializes((0, 1)) %p) {
  call void @take(ptr %p)
  ret void
}

define void @tgt_repeated(ptr initializes((0, 1)) %p) {
  call void @take(ptr initializes((0, 1)) %p)
  ret void
}

; The bytes need be there only if the call returns.
; check: compare --function src_hoisted_load => counterexample
define void @src_hoisted_load(ptr %p) {
  call void @fill_or_throw(ptr %p)
  ret void
}

define void @tgt_hoisted_load(ptr %p) {
  %early = load i8, ptr %p
  call void @fill_or_throw(ptr %p)
  ret void
}

; check: compare --function src_hoisted_safely => refines
define void @src_hoisted_safely(ptr %p) {
  call void @fill_quietly(ptr %p)
  ret void
}

define void @tgt_hoisted_safely(ptr %p) {
  %early = load i8, ptr %p
  call void @fill_quietly(ptr %p)
  ret void
}

declare void @update(ptr) memory(argmem: readwrite)

; check: compare --function src_off_call => refines
define i8 @src_off_call(ptr %p) {
  store i8 3, ptr %p
  call void @update(ptr initializes((0, 1)) %p)
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_off_call(ptr %p) {
  store i8 3, ptr %p
  call void @update(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}
