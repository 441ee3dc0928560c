; A pointer that is undef in part can still be frozen and used, also by a callee.
; check: compare --src-fn freezes --tgt-fn loads => counterexample
; check: compare --src-fn loads --tgt-fn freezes => refines
; check: compare --src-fn freezes_loaded --tgt-fn loads_loaded => counterexample
; check: compare --src-fn passes_one --tgt-fn passes_both => counterexample
; check: compare --src-fn reloads --tgt-fn forwards => counterexample
; check: compare --src-fn stores_first --tgt-fn stores_last => counterexample
; check: compare --src-fn lends --tgt-fn lends_to_read => counterexample
; check: compare --src-fn writes_either_global --tgt-fn writes_second_global --max-inputs 300 => no-alarm
; check: compare --src-fn lends_local_or_argument --tgt-fn lends_local --max-inputs 300 => no-alarm
@a = global i8 0
@b = global i8 0

declare void @use(ptr)
declare void @write(ptr) memory(argmem: readwrite) nounwind willreturn
declare i8 @read(ptr) memory(argmem: read) nounwind willreturn

define i8 @freezes(ptr %p) {
  %one = freeze ptr %p
  %byte = load i8, ptr %one
  ret i8 %byte
}

define i8 @loads(ptr %p) {
  %byte = load i8, ptr %p
  ret i8 %byte
}

define i8 @freezes_loaded(ptr %cell) {
  %p = load ptr, ptr %cell
  %one = freeze ptr %p
  %byte = load i8, ptr %one
  ret i8 %byte
}

define i8 @loads_loaded(ptr %cell) {
  %p = load ptr, ptr %cell
  %byte = load i8, ptr %p
  ret i8 %byte
}

define void @passes_one() {
  %either = select i1 undef, ptr @a, ptr @b
  %one = freeze ptr %either
  call void @use(ptr %one)
  call void @use(ptr %one)
  ret void
}

define void @passes_both() {
  call void @use(ptr @a)
  call void @use(ptr @b)
  ret void
}

define i8 @reloads() {
  %either = select i1 undef, ptr @a, ptr @b
  store i8 1, ptr @a
  store i8 1, ptr @b
  call void @write(ptr %either)
  %first = load i8, ptr @a
  %second = load i8, ptr @b
  %sum = add i8 %first, %second
  ret i8 %sum
}

define i8 @forwards() {
  %either = select i1 undef, ptr @a, ptr @b
  store i8 1, ptr @a
  store i8 1, ptr @b
  call void @write(ptr %either)
  ret i8 2
}

define i8 @stores_first() {
  %either = select i1 undef, ptr @a, ptr @b
  store i8 1, ptr @a
  store i8 1, ptr @b
  %byte = call i8 @read(ptr %either)
  ret i8 %byte
}

define i8 @stores_last() {
  %either = select i1 undef, ptr @a, ptr @b
  %byte = call i8 @read(ptr %either)
  store i8 1, ptr @a
  store i8 1, ptr @b
  ret i8 %byte
}

define void @clears(ptr %p) {
  %one = freeze ptr %p
  store i8 0, ptr %one
  ret void
}

define void @lends() {
  %either = select i1 undef, ptr @a, ptr @b
  call void @clears(ptr %either)
  ret void
}

define void @lends_to_read() {
  %either = select i1 undef, ptr @a, ptr @b
  call void @clears(ptr readonly %either)
  ret void
}

@first_global = global i8 0
@second_global = global i8 0

declare void @only_writes(ptr captures(none)) memory(argmem: write) nounwind willreturn
declare void @takes(ptr)

define void @writes_either_global() {
  %either = select i1 undef, ptr @first_global, ptr @second_global
  call void @only_writes(ptr %either)
  ret void
}

define void @writes_second_global() {
  call void @only_writes(ptr @second_global)
  ret void
}

define void @lends_local_or_argument(ptr %p) {
  %own = alloca i8
  %either = select i1 undef, ptr %own, ptr %p
  call void @takes(ptr %either)
  ret void
}

define void @lends_local(ptr %p) {
  %own = alloca i8
  call void @takes(ptr %own)
  ret void
}
