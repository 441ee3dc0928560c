; why: what unknown code accesses counts against the attributes of its caller.

@g = global i8 0
@kept = global ptr null
@constant = constant i8 3
declare i8 @read(ptr captures(none)) memory(argmem: read) nounwind willreturn
declare i8 @read_two(ptr, ptr) memory(argmem: read) nounwind willreturn
declare i8 @read_all() memory(read) nounwind willreturn
declare void @write(ptr) memory(argmem: write) nounwind
declare void @update(ptr captures(none)) memory(argmem: readwrite) nounwind
declare void @unknown()

; check: compare --function src_noalias => counterexample
define i8 @src_noalias(ptr %p, ptr %q) {
  call void @write(ptr %p)
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @tgt_noalias(ptr %p, ptr noalias %q) {
  call void @write(ptr %p)
  %r = load i8, ptr %q
  ret i8 %r
}

; check: compare --function src_noalias_reader --max-inputs 300 => inconclusive
define i8 @src_noalias_reader(ptr %p, ptr %q) {
  store i8 1, ptr %q
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

define i8 @tgt_noalias_reader(ptr %p, ptr noalias %q) {
  store i8 1, ptr %q
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

; check: compare --function src_readnone => counterexample
define i8 @src_readnone(ptr %p) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

define i8 @tgt_readnone(ptr readnone %p) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

; check: compare --function src_writeonly => counterexample
define i8 @src_writeonly(ptr %p) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

define i8 @tgt_writeonly(ptr writeonly %p) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

; check: compare --function src_no_memory => counterexample
define i8 @src_no_memory(ptr %p) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

define i8 @tgt_no_memory(ptr %p) memory(none) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

; check: compare --function src_readonly => refines
define i8 @src_readonly(ptr %p) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

define i8 @tgt_readonly(ptr readonly %p) memory(argmem: read) {
  %r = call i8 @read(ptr %p)
  ret i8 %r
}

; check: compare --function src_global => counterexample
define i8 @src_global() {
  %r = call i8 @read(ptr @g)
  ret i8 %r
}

define i8 @tgt_global() memory(argmem: read) {
  %r = call i8 @read(ptr @g)
  ret i8 %r
}

; check: compare --function src_constant => refines
define i8 @src_constant() {
  %r = call i8 @read(ptr @constant)
  ret i8 %r
}

define i8 @tgt_constant() memory(none) {
  %r = call i8 @read(ptr @constant)
  ret i8 %r
}

; check: compare --function src_own_state => counterexample
define i8 @src_own_state() {
  %r = call i8 @read_all()
  ret i8 %r
}

define i8 @tgt_own_state() memory(read, inaccessiblemem: none) {
  %r = call i8 @read_all()
  ret i8 %r
}

; check: compare --function src_one_argument => counterexample
define i8 @src_one_argument(ptr %p, ptr %q) {
  %r = call i8 @read_two(ptr %p, ptr %q)
  ret i8 %r
}

define i8 @tgt_one_argument(ptr %p, ptr %q) {
  %r = call i8 @read_two(ptr %p, ptr readnone %q)
  ret i8 %r
}

; Unknown code may find the argument, and go through it.
; check: compare --function src_let_out --max-inputs 300 => inconclusive
define void @src_let_out(ptr %p) {
  store ptr %p, ptr @kept
  call void @unknown()
  ret void
}

define void @tgt_let_out(ptr %p) memory(readwrite, argmem: none) {
  store ptr %p, ptr @kept
  call void @unknown()
  ret void
}

; The callee may read what its caller has written.
; check: compare --function src_read_back --max-inputs 300 => inconclusive
define void @src_read_back() {
  store i8 1, ptr @g
  call void @update(ptr @g)
  ret void
}

define void @tgt_read_back() memory(write) {
  store i8 1, ptr @g
  call void @update(ptr @g)
  ret void
}

; check: compare --function src_shown_store --max-inputs 300 => tested
define void @src_shown_store() memory(write) {
  store i8 1, ptr @g
  call void @update(ptr @g)
  store i8 2, ptr @g
  ret void
}

define void @tgt_shown_store() memory(write) {
  call void @update(ptr @g)
  store i8 2, ptr @g
  ret void
}

declare void @take(ptr)
declare void @keep(ptr readnone)
declare i8 @peek(ptr) memory(read) nounwind willreturn
declare i8 @anything(ptr)

define void @pass_on(ptr %p) {
  call void @take(ptr %p)
  ret void
}

define void @let_out(ptr %p) {
  store ptr %p, ptr @kept
  call void @unknown()
  store ptr null, ptr @kept
  ret void
}

; check: compare --function src_tail => counterexample
define void @src_tail() {
  %slot = alloca i8
  call void @pass_on(ptr %slot)
  ret void
}

define void @tgt_tail() {
  %slot = alloca i8
  tail call void @pass_on(ptr %slot)
  ret void
}

; check: compare --function src_at_call --max-inputs 300 => inconclusive
define void @src_at_call(ptr %p) {
  call void @let_out(ptr %p)
  ret void
}

define void @tgt_at_call(ptr %p) {
  call void @let_out(ptr readonly %p)
  ret void
}

; The caller has promised that already.
; check: compare --function src_inherited => refines
define void @src_inherited(ptr readonly %p) {
  call void @let_out(ptr %p)
  ret void
}

define void @tgt_inherited(ptr readonly %p) {
  call void @let_out(ptr readonly %p)
  ret void
}

; check: compare --function src_dead_on_return --max-inputs 300 => tested
define void @src_dead_on_return(ptr %p) {
  store ptr %p, ptr @kept
  call void @unknown()
  ret void
}

define void @tgt_dead_on_return(ptr dead_on_return %p) {
  store ptr %p, ptr @kept
  call void @unknown()
  ret void
}

; A copy of the argument is no way around `readnone`.
; check: compare --function src_kept => refines
define void @src_kept() {
  %slot = alloca i8
  store i8 5, ptr %slot
  call void @keep(ptr %slot)
  ret void
}

define void @tgt_kept() {
  %slot = alloca i8
  call void @keep(ptr %slot)
  ret void
}

; check: compare --function src_dropped_memory --no-prove --max-inputs 300 => inconclusive
define i8 @src_dropped_memory(ptr %p) {
  %r = call i8 @anything(ptr %p) memory(read)
  ret i8 %r
}

define i8 @tgt_dropped_memory(ptr %p) {
  %r = call i8 @anything(ptr %p)
  ret i8 %r
}
