; A volatile access shows nothing about its address, and may change what is there.
; check: compare --src-fn reads --tgt-fn reads_and_adds => refines
; check: compare --src-fn reads --tgt-fn reads_and_loads => counterexample
; check: compare --src-fn writes --tgt-fn writes_and_stores => counterexample
; check: compare --src-fn tests_for_null --tgt-fn knows_of_null => counterexample
; check: compare --src-fn reloads --tgt-fn keeps_loaded --max-inputs 300 => no-proof
; check: compare --src-fn loads_written --tgt-fn forwards_written --max-inputs 300 => no-proof
; check: compare --src-fn reloads_constant --tgt-fn folds_constant => refines
; check: compare --src-fn stores_through_slot --tgt-fn forgets_slot --max-inputs 300 => no-proof
; check: compare --src-fn fills --tgt-fn fills_and_loads => counterexample
; check: compare --src-fn fills --tgt-fn fills_and_returns --max-inputs 300 => no-alarm
; check: compare --src-fn updates --tgt-fn updates_and_returns --max-inputs 300 => no-alarm
; check: compare --src-fn signals --tgt-fn signals_and_returns => counterexample
; check: compare --src-fn copies --tgt-fn copies_and_loads => counterexample
; check: compare --src-fn updates --tgt-fn updates_and_loads => counterexample
; check: compare --src-fn loads_filled --tgt-fn forwards_filled --max-inputs 300 => no-proof
; check: compare --src-fn reloads_source --tgt-fn keeps_source --max-inputs 300 => no-proof
; check: compare --src-fn reloads_source --tgt-fn reloads_source_alone => refines
; check: compare --src-fn updates_stored --tgt-fn forwards_to_update --max-inputs 300 => no-proof
; check: compare --src-fn wipes --tgt-fn wipes_otherwise => counterexample
; check: compare --src-fn sends --tgt-fn sends_another --max-inputs 300 => no-pass
; check: compare --src-fn patterns --tgt-fn is_idle --max-inputs 300 => no-pass
; check: compare --src-fn patterns --tgt-fn patterns_otherwise --max-inputs 300 => no-pass
; check: compare --src-fn reads_matrix --tgt-fn is_idle --max-inputs 300 => no-pass
@constant = constant i8 7

define i8 @reads(ptr %p) {
  %seen = load volatile i8, ptr %p
  ret i8 %seen
}

define i8 @reads_and_adds(ptr %p) {
  %seen = load volatile i8, ptr %p
  %same = add i8 %seen, 0
  ret i8 %same
}

define i8 @reads_and_loads(ptr %p) {
  %seen = load volatile i8, ptr %p
  %plain = load i8, ptr %p
  ret i8 %seen
}

define void @writes(ptr %p) {
  store volatile i8 1, ptr %p
  ret void
}

define void @writes_and_stores(ptr %p) {
  store volatile i8 1, ptr %p
  store i8 1, ptr %p
  ret void
}

define i1 @tests_for_null(ptr %p) {
  %seen = load volatile i8, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

define i1 @knows_of_null(ptr %p) {
  %seen = load volatile i8, ptr %p
  ret i1 false
}

define i8 @reloads(ptr %p) {
  %first = load i8, ptr %p
  %seen = load volatile i8, ptr %p
  %again = load i8, ptr %p
  ret i8 %again
}

define i8 @keeps_loaded(ptr %p) {
  %first = load i8, ptr %p
  %seen = load volatile i8, ptr %p
  ret i8 %first
}

define i8 @loads_written(ptr %p) {
  store volatile i8 1, ptr %p
  %plain = load i8, ptr %p
  ret i8 %plain
}

define i8 @forwards_written(ptr %p) {
  store volatile i8 1, ptr %p
  ret i8 1
}

define i8 @reloads_constant() {
  %seen = load volatile i8, ptr @constant
  %plain = load i8, ptr @constant
  ret i8 %plain
}

define i8 @folds_constant() {
  %seen = load volatile i8, ptr @constant
  ret i8 7
}

define i8 @stores_through_slot() {
  %own = alloca i8
  %slot = alloca ptr
  store i8 1, ptr %own
  store ptr %own, ptr %slot
  %back = load volatile ptr, ptr %slot
  store i8 2, ptr %back
  %last = load i8, ptr %own
  ret i8 %last
}

define i8 @forgets_slot() {
  %own = alloca i8
  %slot = alloca ptr
  store i8 1, ptr %own
  store ptr %own, ptr %slot
  %back = load volatile ptr, ptr %slot
  store i8 2, ptr %back
  %last = load i8, ptr %own
  ret i8 1
}

define void @fills(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 1, i1 true)
  ret void
}

define void @fills_and_returns(ptr %p) willreturn {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 1, i1 true)
  ret void
}

define void @updates_and_returns(ptr %p) willreturn {
  %old = atomicrmw volatile add ptr %p, i8 1 monotonic
  ret void
}

define void @signals(ptr %p) {
  store volatile i8 1, ptr %p
  ret void
}

define void @signals_and_returns(ptr %p) willreturn {
  store volatile i8 1, ptr %p
  ret void
}

define void @fills_and_loads(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 1, i1 true)
  %plain = load i8, ptr %p
  ret void
}

define void @copies(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 true)
  ret void
}

define void @copies_and_loads(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 true)
  %plain = load i8, ptr %from
  ret void
}

define void @updates(ptr %p) {
  %old = atomicrmw volatile add ptr %p, i8 1 monotonic
  ret void
}

define void @updates_and_loads(ptr %p) {
  %old = atomicrmw volatile add ptr %p, i8 1 monotonic
  %plain = load i8, ptr %p
  ret void
}

define i8 @loads_filled(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 1, i1 true)
  %plain = load i8, ptr %p
  ret i8 %plain
}

define i8 @forwards_filled(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 1, i1 true)
  ret i8 1
}

define i8 @reloads_source(ptr noalias %to, ptr %from) {
  %first = load i8, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 true)
  %again = load i8, ptr %from
  ret i8 %again
}

define i8 @keeps_source(ptr noalias %to, ptr %from) {
  %first = load i8, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 true)
  ret i8 %first
}

define i8 @reloads_source_alone(ptr noalias %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 true)
  %again = load i8, ptr %from
  ret i8 %again
}

define i8 @updates_stored() {
  %slot = alloca i8
  store i8 1, ptr %slot
  %old = atomicrmw volatile xchg ptr %slot, i8 2 monotonic
  ret i8 %old
}

define i8 @forwards_to_update() {
  %slot = alloca i8
  store i8 1, ptr %slot
  %old = atomicrmw volatile xchg ptr %slot, i8 2 monotonic
  ret i8 1
}

define void @wipes() {
  %slot = alloca i32
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 4, i1 true)
  ret void
}

define void @wipes_otherwise() {
  %slot = alloca i32
  call void @llvm.memset.p0.i64(ptr %slot, i8 1, i64 4, i1 true)
  ret void
}

define void @sends() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr inttoptr (i64 4096 to ptr), ptr %slot, i64 4, i1 true)
  ret void
}

define void @sends_another() {
  %slot = alloca i32
  store i32 2, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr inttoptr (i64 4096 to ptr), ptr %slot, i64 4, i1 true)
  ret void
}

define void @is_idle() {
  ret void
}

define void @patterns() {
  %slot = alloca i32
  call void @llvm.experimental.memset.pattern.p0.i16.i64(ptr %slot, i16 1, i64 2, i1 true)
  ret void
}

define void @patterns_otherwise() {
  %slot = alloca i32
  call void @llvm.experimental.memset.pattern.p0.i16.i64(ptr %slot, i16 2, i64 2, i1 true)
  ret void
}

define void @reads_matrix() {
  %m = call <1 x i8> @llvm.matrix.column.major.load.v1i8.i64(ptr @constant, i64 1, i1 true, i32 1, i32 1)
  ret void
}
