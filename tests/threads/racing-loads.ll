; Which loads can race with a store of another thread.
; check: compare --src-fn gives_constant --tgt-fn gives_reload --max-inputs 300 => inconclusive
; check: compare --src-fn gives_reload --tgt-fn gives_constant => refines
; check: compare --src-fn stores_plainly --tgt-fn reloads_plainly --max-inputs 300 => inconclusive
; check: compare --src-fn reloads_plainly --tgt-fn stores_plainly => refines
; check: compare --src-fn gives_atomic --tgt-fn gives_plain --max-inputs 300 => inconclusive
; check: compare --src-fn before_release --tgt-fn after_release --max-inputs 300 => inconclusive
; check: compare --src-fn after_release --tgt-fn before_release => refines
; check: compare --src-fn before_relaxed --tgt-fn before_release => refines
; check: compare --src-fn after_relaxed --tgt-fn after_release => refines
; check: compare --src-fn before_acquire --tgt-fn after_acquire => refines
; check: compare --src-fn own_before_release --tgt-fn own_after_release => refines
; check: compare --src-fn unordered_before --tgt-fn unordered_after --max-inputs 300 => inconclusive
; check: compare --src-fn unordered_after --tgt-fn unordered_before => refines
; check: compare --src-fn fills_and_publishes --tgt-fn publishes_and_fills --max-inputs 300 => inconclusive
; check: compare --src-fn loads_and_publishes --tgt-fn publishes_and_loads --max-inputs 300 => no-proof
; check: compare --src-fn publishes_and_loads --tgt-fn loads_and_publishes => refines
; check: compare --src-fn loads_and_shows_address --tgt-fn shows_address_and_loads --max-inputs 300 => no-proof
; check: compare --src-fn fills_and_publishes --tgt-fn fills_twice --max-inputs 300 => inconclusive
@shown = global ptr null
@flag = global i8 0
@data = global i8 0

define i8 @gives_constant(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  %late = load i8, ptr %p
  ret i8 1
}

define i8 @gives_reload(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  %late = load i8, ptr %p
  ret i8 %late
}

define i8 @gives_atomic(ptr %p) {
  %atomic = load atomic i8, ptr %p monotonic, align 1
  %late = load i8, ptr %p
  ret i8 %atomic
}

define i8 @gives_plain(ptr %p) {
  %atomic = load atomic i8, ptr %p monotonic, align 1
  %late = load i8, ptr %p
  ret i8 %late
}

define i8 @before_release() {
  %early = load i8, ptr @data
  store atomic i8 1, ptr @flag release, align 1
  %late = load i8, ptr @data
  ret i8 %early
}

define i8 @after_release() {
  %early = load i8, ptr @data
  store atomic i8 1, ptr @flag release, align 1
  %late = load i8, ptr @data
  ret i8 %late
}

define i8 @before_relaxed() {
  %early = load i8, ptr @data
  store atomic i8 1, ptr @flag monotonic, align 1
  %late = load i8, ptr @data
  ret i8 %early
}

define i8 @after_relaxed() {
  %early = load i8, ptr @data
  store atomic i8 1, ptr @flag monotonic, align 1
  %late = load i8, ptr @data
  ret i8 %late
}

define i8 @before_acquire() {
  %early = load i8, ptr @data
  %ready = load atomic i8, ptr @flag acquire, align 1
  ret i8 %early
}

define i8 @after_acquire() {
  %ready = load atomic i8, ptr @flag acquire, align 1
  %late = load i8, ptr @data
  ret i8 %late
}

define i8 @own_before_release(ptr noalias %p) {
  %early = load i8, ptr %p
  store atomic i8 1, ptr @flag release, align 1
  ret i8 %early
}

define i8 @own_after_release(ptr noalias %p) {
  store atomic i8 1, ptr @flag release, align 1
  %late = load i8, ptr %p
  ret i8 %late
}

define i8 @unordered_before() {
  %early = load atomic i8, ptr @data unordered, align 1
  store atomic i8 1, ptr @flag release, align 1
  %late = load atomic i8, ptr @data unordered, align 1
  ret i8 %early
}

define i8 @unordered_after() {
  %early = load atomic i8, ptr @data unordered, align 1
  store atomic i8 1, ptr @flag release, align 1
  %late = load atomic i8, ptr @data unordered, align 1
  ret i8 %late
}

define i8 @fills_and_publishes(ptr noalias %p) {
  store i8 1, ptr %p
  store atomic ptr %p, ptr @shown release, align 8
  ret i8 0
}

define i8 @publishes_and_fills(ptr noalias %p) {
  store atomic ptr %p, ptr @shown release, align 8
  store i8 1, ptr %p
  ret i8 0
}

define i8 @stores_plainly() {
  store atomic i8 1, ptr @flag monotonic, align 1
  store i8 1, ptr @data
  ret i8 1
}

define i8 @reloads_plainly() {
  store atomic i8 1, ptr @flag monotonic, align 1
  store i8 1, ptr @data
  %again = load i8, ptr @data
  ret i8 %again
}

define i8 @fills_twice(ptr noalias %p) {
  store i8 1, ptr %p
  store atomic ptr %p, ptr @shown release, align 8
  store i8 1, ptr %p
  ret i8 0
}

define i8 @loads_and_publishes(ptr noalias %p) {
  %early = load i8, ptr %p
  store atomic ptr %p, ptr @shown release, align 8
  %late = load i8, ptr %p
  ret i8 %early
}

define i8 @publishes_and_loads(ptr noalias %p) {
  %early = load i8, ptr %p
  store atomic ptr %p, ptr @shown release, align 8
  %late = load i8, ptr %p
  ret i8 %late
}

define i8 @loads_and_shows_address(ptr noalias %p) {
  %early = load i8, ptr %p
  %address = ptrtoint ptr %p to i64
  store atomic i64 %address, ptr @shown release, align 8
  %late = load i8, ptr %p
  ret i8 %early
}

define i8 @shows_address_and_loads(ptr noalias %p) {
  %early = load i8, ptr %p
  %address = ptrtoint ptr %p to i64
  store atomic i64 %address, ptr @shown release, align 8
  %late = load i8, ptr %p
  ret i8 %late
}
