; The members of a pointer that is partly undef may be to different objects.
; check: compare --src-fn frozen --tgt-fn mixes_frozen --max-inputs 300 => no-proof
; check: compare --src-fn whole --tgt-fn mixes_members --max-inputs 300 => no-proof
; check: compare --src-fn whole --tgt-fn frozen => refines
; check: compare --src-fn defined --tgt-fn mixes_defined => refines
; check: compare --src-fn loaded --tgt-fn mixes_loaded --max-inputs 300 => no-proof
; check: compare --src-fn answered --tgt-fn mixes_answered --max-inputs 300 => no-proof
; check: compare --src-fn two_steps --tgt-fn one_step => refines
; check: compare --src-fn steps_from_each --tgt-fn steps_from_one --max-inputs 300 => no-proof
; check: compare --src-fn reloads --tgt-fn forwards --max-inputs 300 => no-proof
declare ptr @get()
declare void @write(ptr) memory(argmem: write)

define ptr @whole(ptr %p) {
  ret ptr %p
}

define ptr @frozen(ptr %p) {
  %one = freeze ptr %p
  ret ptr %one
}

define ptr @mixes_frozen(ptr %p) {
  %one = freeze ptr %p
  %other = freeze ptr %p
  %to = ptrtoint ptr %one to i64
  %from = ptrtoint ptr %other to i64
  %gap = sub i64 %to, %from
  %mixed = getelementptr i8, ptr %other, i64 %gap
  ret ptr %mixed
}

define ptr @mixes_members(ptr %p) {
  %object = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 0)
  %address = ptrtoint ptr %p to i64
  %mixed = getelementptr i8, ptr %object, i64 %address
  ret ptr %mixed
}

define ptr @defined(ptr noundef %p) {
  ret ptr %p
}

define ptr @mixes_defined(ptr noundef %p) {
  %object = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 0)
  %address = ptrtoint ptr %p to i64
  %mixed = getelementptr i8, ptr %object, i64 %address
  ret ptr %mixed
}

define ptr @loaded(ptr %cell) {
  %p = load ptr, ptr %cell
  ret ptr %p
}

define ptr @mixes_loaded(ptr %cell) {
  %p = load ptr, ptr %cell
  %object = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 0)
  %address = ptrtoint ptr %p to i64
  %mixed = getelementptr i8, ptr %object, i64 %address
  ret ptr %mixed
}

define ptr @answered() {
  %p = call ptr @get()
  ret ptr %p
}

define ptr @mixes_answered() {
  %p = call ptr @get()
  %object = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 0)
  %address = ptrtoint ptr %p to i64
  %mixed = getelementptr i8, ptr %object, i64 %address
  ret ptr %mixed
}

define ptr @two_steps(ptr %p) {
  %near = getelementptr inbounds i8, ptr %p, i64 4
  %far = getelementptr inbounds i8, ptr %near, i64 4
  ret ptr %far
}

define ptr @one_step(ptr %p) {
  %far = getelementptr inbounds i8, ptr %p, i64 8
  ret ptr %far
}

; Two addresses in one object are less than half of all addresses apart.
define i64 @steps_from_each(ptr %p) {
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %address = ptrtoint ptr %next to i64
  %wide = zext i64 %address to i65
  %gap = sub i65 %wide, %wide
  %narrow = trunc i65 %gap to i64
  ret i64 %narrow
}

define i64 @steps_from_one(ptr %p) {
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %address = ptrtoint ptr %next to i64
  %wide = zext i64 %address to i65
  %gap = sub i65 %wide, %wide
  %narrow = trunc nsw i65 %gap to i64
  ret i64 %narrow
}

; The callee may freeze its argument, and write there.
define i8 @reloads() {
  %bytes = alloca [2 x i8]
  store i8 1, ptr %bytes
  %index = and i64 undef, 1
  %either = getelementptr i8, ptr %bytes, i64 %index
  call void @write(ptr %either)
  %first = load i8, ptr %bytes
  ret i8 %first
}

define i8 @forwards() {
  %bytes = alloca [2 x i8]
  store i8 1, ptr %bytes
  %index = and i64 undef, 1
  %either = getelementptr i8, ptr %bytes, i64 %index
  call void @write(ptr %either)
  ret i8 1
}
