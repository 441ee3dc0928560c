; What another thread could tell from `unordered` accesses, from the end of an object, and from a store after a call.
; check: compare --src-fn stores_twice --tgt-fn stores_once => refines
; check: compare --src-fn stores_once --tgt-fn stores_twice --max-inputs 300 => inconclusive
; check: compare --src-fn stores_twice --tgt-fn stores_another --max-inputs 300 => inconclusive
; check: compare --src-fn clears_first --tgt-fn clears_and_invents --max-inputs 300 => inconclusive
; check: compare --src-fn reloads --tgt-fn forwards => refines
; check: compare --src-fn forwards --tgt-fn reloads --max-inputs 300 => inconclusive
; check: compare --src-fn loads_twice --tgt-fn loads_once => refines
; check: compare --src-fn loads_once --tgt-fn loads_twice --max-inputs 300 => inconclusive
; check: compare --src-fn frees_late --tgt-fn frees_early --max-inputs 300 => inconclusive
; check: compare --src-fn frees_early --tgt-fn frees_late => refines
; check: compare --src-fn ends_late --tgt-fn ends_early --max-inputs 300 => inconclusive
; check: compare --src-fn unlocks --tgt-fn stores_back --max-inputs 300 => inconclusive
target triple = "x86_64-unknown-linux-gnu"

@flag = global i8 0
@shown = global ptr null

declare void @free(ptr)
declare void @unlock()

define i8 @stores_twice(ptr %p) {
  store atomic i8 2, ptr %p unordered, align 1
  store atomic i8 1, ptr %p unordered, align 1
  ret i8 0
}

define i8 @stores_once(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  ret i8 0
}

define i8 @stores_another(ptr %p) {
  store atomic i8 3, ptr %p unordered, align 1
  store atomic i8 1, ptr %p unordered, align 1
  ret i8 0
}

define i8 @clears_first(ptr %p) {
  store i8 0, ptr %p
  store atomic i8 1, ptr @flag release, align 1
  store atomic i8 1, ptr %p unordered, align 1
  ret i8 0
}

define i8 @clears_and_invents(ptr %p) {
  store i8 0, ptr %p
  store atomic i8 1, ptr @flag release, align 1
  store atomic i8 2, ptr %p unordered, align 1
  store atomic i8 1, ptr %p unordered, align 1
  ret i8 0
}

define i8 @reloads(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  %a = load atomic i8, ptr %p unordered, align 1
  ret i8 %a
}

define i8 @forwards(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  %a = load atomic i8, ptr %p unordered, align 1
  ret i8 1
}

define i8 @loads_twice(ptr %p) {
  %a = load atomic i8, ptr %p unordered, align 1
  %b = load atomic i8, ptr %p unordered, align 1
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @loads_once(ptr %p) {
  %a = load atomic i8, ptr %p unordered, align 1
  %r = sub i8 %a, %a
  ret i8 %r
}

define i8 @frees_late(ptr %p) {
  %ready = load atomic i8, ptr @flag acquire, align 1
  call void @free(ptr %p)
  ret i8 0
}

define i8 @frees_early(ptr %p) {
  call void @free(ptr %p)
  %ready = load atomic i8, ptr @flag acquire, align 1
  ret i8 0
}

define i8 @ends_late(ptr %p) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  store atomic ptr %slot, ptr @shown release, align 8
  %ready = load atomic i8, ptr @flag acquire, align 1
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i8 0
}

define i8 @ends_early(ptr %p) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  store atomic ptr %slot, ptr @shown release, align 8
  call void @llvm.lifetime.end.p0(ptr %slot)
  %ready = load atomic i8, ptr @flag acquire, align 1
  ret i8 0
}

define i8 @unlocks(ptr %p) {
  store i8 1, ptr @flag
  call void @unlock()
  ret i8 0
}

define i8 @stores_back(ptr %p) {
  store i8 1, ptr @flag
  call void @unlock()
  %a = load i8, ptr @flag
  store i8 %a, ptr @flag
  ret i8 0
}
