; What the optimizer may and may not do around atomics, in a function by itself.
@a = global i32 0
@b = global i32 0
@c = internal global i32 0
declare void @unknown()

; A store moves down past an acquire.
; check: compare --src-fn src_store_down --tgt-fn tgt_store_down => refines
define void @src_store_down() {
  store i32 1, ptr @a, align 4
  %flag = load atomic i32, ptr @b acquire, align 4
  ret void
}

define void @tgt_store_down() {
  %flag = load atomic i32, ptr @b acquire, align 4
  store i32 1, ptr @a, align 4
  ret void
}

; So does a load.
; check: compare --src-fn src_load_down --tgt-fn tgt_load_down => refines
define i32 @src_load_down() {
  %v = load i32, ptr @a, align 4
  %flag = load atomic i32, ptr @b acquire, align 4
  ret i32 %v
}

define i32 @tgt_load_down() {
  %flag = load atomic i32, ptr @b acquire, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}

; A store moves up past a release.
; check: compare --src-fn src_store_up --tgt-fn tgt_store_up => refines
define void @src_store_up() {
  store atomic i32 1, ptr @b release, align 4
  store i32 1, ptr @a, align 4
  ret void
}

define void @tgt_store_up() {
  store i32 1, ptr @a, align 4
  store atomic i32 1, ptr @b release, align 4
  ret void
}

; So does a load.
; check: compare --src-fn src_load_up --tgt-fn tgt_load_up => refines
define i32 @src_load_up() {
  store atomic i32 1, ptr @b release, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}

define i32 @tgt_load_up() {
  %v = load i32, ptr @a, align 4
  store atomic i32 1, ptr @b release, align 4
  ret i32 %v
}

; A store is forwarded past a release.
; check: compare --src-fn src_forward --tgt-fn tgt_forward => refines
define i32 @src_forward() {
  store i32 7, ptr @a, align 4
  store atomic i32 1, ptr @b release, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}

define i32 @tgt_forward() {
  store i32 7, ptr @a, align 4
  store atomic i32 1, ptr @b release, align 4
  ret i32 7
}

; Plain accesses pass a `monotonic` one either way.
; check: compare --src-fn src_relaxed --tgt-fn tgt_relaxed => refines
define i32 @src_relaxed() {
  store i32 7, ptr @a, align 4
  %flag = load atomic i32, ptr @b monotonic, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}

define i32 @tgt_relaxed() {
  %flag = load atomic i32, ptr @b monotonic, align 4
  store i32 7, ptr @a, align 4
  ret i32 7
}

; An ordering becomes stronger.
; check: compare --src-fn src_stronger --tgt-fn tgt_stronger => refines
define i32 @src_stronger() {
  %flag = load atomic i32, ptr @b monotonic, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}

define i32 @tgt_stronger() {
  %flag = load atomic i32, ptr @b acquire, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}

; Two fences become one.
; check: compare --src-fn src_fences --tgt-fn tgt_fences => refines
define void @src_fences() {
  store i32 1, ptr @a, align 4
  fence release
  fence seq_cst
  ret void
}

define void @tgt_fences() {
  store i32 1, ptr @a, align 4
  fence seq_cst
  ret void
}

; Nobody else sees a local.
; check: compare --src-fn src_private --tgt-fn tgt_private => refines
define i32 @src_private() {
  %p = alloca i32
  store atomic i32 7, ptr %p seq_cst, align 4
  %v = load atomic i32, ptr %p seq_cst, align 4
  ret i32 %v
}

define i32 @tgt_private() {
  ret i32 7
}

; Two `unordered` loads become one.
; check: compare --src-fn src_merged --tgt-fn tgt_merged => refines
define i32 @src_merged() {
  %v = load atomic i32, ptr @a unordered, align 4
  %w = load atomic i32, ptr @a unordered, align 4
  %r = sub i32 %v, %w
  ret i32 %r
}

define i32 @tgt_merged() {
  %v = load atomic i32, ptr @a unordered, align 4
  %r = sub i32 %v, %v
  ret i32 %r
}

; No other thread can have the argument.
; check: compare --src-fn src_writable --tgt-fn tgt_writable => refines
define void @src_writable(ptr noalias writable dereferenceable(4) align 4 %p) {
  fence release
  ret void
}

define void @tgt_writable(ptr noalias writable dereferenceable(4) align 4 %p) {
  fence release
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 false)
  ret void
}

; A load moves up past an acquire.
; check: compare --src-fn src_early_load --tgt-fn tgt_early_load => inconclusive
define i32 @src_early_load() {
  %flag = load atomic i32, ptr @b acquire, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}

define i32 @tgt_early_load() {
  %v = load i32, ptr @a, align 4
  %flag = load atomic i32, ptr @b acquire, align 4
  ret i32 %v
}

; So does that of an internal global.
; check: compare --src-fn src_early_private --tgt-fn tgt_early_private => inconclusive
define i32 @src_early_private() {
  %flag = load atomic i32, ptr @b acquire, align 4
  %v = load i32, ptr @c, align 4
  store i32 1, ptr @c, align 4
  ret i32 %v
}

define i32 @tgt_early_private() {
  %v = load i32, ptr @c, align 4
  %flag = load atomic i32, ptr @b acquire, align 4
  store i32 1, ptr @c, align 4
  ret i32 %v
}

; So does a store.
; check: compare --src-fn src_early_store --tgt-fn tgt_early_store => inconclusive
define void @src_early_store() {
  %flag = load atomic i32, ptr @b acquire, align 4
  store i32 1, ptr @a, align 4
  ret void
}

define void @tgt_early_store() {
  store i32 1, ptr @a, align 4
  %flag = load atomic i32, ptr @b acquire, align 4
  ret void
}

; A store moves down past a release fence.
; check: compare --src-fn src_late_store --tgt-fn tgt_late_store => inconclusive
define void @src_late_store() {
  store i32 1, ptr @a, align 4
  fence release
  ret void
}

define void @tgt_late_store() {
  fence release
  store i32 1, ptr @a, align 4
  ret void
}

; Two atomic stores change places.
; check: compare --src-fn src_swapped --tgt-fn tgt_swapped => inconclusive
define void @src_swapped() {
  store atomic i32 1, ptr @a seq_cst, align 4
  store atomic i32 1, ptr @b seq_cst, align 4
  ret void
}

define void @tgt_swapped() {
  store atomic i32 1, ptr @b seq_cst, align 4
  store atomic i32 1, ptr @a seq_cst, align 4
  ret void
}

; A `cmpxchg` no longer acquires where it fails.
; check: compare --src-fn src_failure --tgt-fn tgt_failure => inconclusive
define void @src_failure() {
  cmpxchg ptr @a, i32 0, i32 1 acquire acquire
  ret void
}

define void @tgt_failure() {
  cmpxchg ptr @a, i32 0, i32 1 acquire monotonic
  ret void
}

; An `unordered` store is split.
; check: compare --src-fn src_torn --tgt-fn tgt_torn => inconclusive
define void @src_torn() {
  store atomic i32 0, ptr @a unordered, align 4
  ret void
}

define void @tgt_torn() {
  store atomic i16 0, ptr @a unordered, align 4
  %high = getelementptr i8, ptr @a, i64 2
  store atomic i16 0, ptr %high unordered, align 2
  ret void
}

; A fence moves past a call.
; check: compare --src-fn src_past_call --tgt-fn tgt_past_call => inconclusive
define void @src_past_call() {
  fence release
  call void @unknown()
  ret void
}

define void @tgt_past_call() {
  call void @unknown()
  fence release
  ret void
}

; A volatile update is dropped.
; check: compare --src-fn src_volatile --tgt-fn tgt_volatile => counterexample
define void @src_volatile() {
  atomicrmw volatile or ptr @a, i32 0 monotonic
  ret void
}

define void @tgt_volatile() {
  ret void
}

; A weakened ordering does not hide a wrong value.
; check: compare --src-fn src_other_bug --tgt-fn tgt_other_bug => counterexample
define i32 @src_other_bug() {
  store atomic i32 1, ptr @b release, align 4
  ret i32 1
}

define i32 @tgt_other_bug() {
  store atomic i32 1, ptr @b monotonic, align 4
  ret i32 2
}
