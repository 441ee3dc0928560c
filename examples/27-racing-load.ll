; Lesson 27. What does a racing load give?
;
; Nothing orders the load with the other thread's store. The byte only ever holds 0 or 1.

@x = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  store i8 1, ptr @x
  ret ptr null
}

define i1 @f() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  %v = load i8, ptr @x
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %is_large = icmp ugt i8 %v, 1
  ret i1 %is_large
}

; Predict: can @f return true? Is it UB?

; $ mayhap outcomes examples/27-racing-load.ll --function f
; @f can do exactly this:
;   return any i1 (undef)
; $ mayhap outcomes examples/27-racing-load.ll --function f --set data-race=ub
; @f can do exactly this:
;   ub: data-race
;       at examples/27-racing-load.ll:10 in @other: store i8 1, ptr @x
; For more on this rule: mayhap explain data-race

; In C a race is UB. In LLVM the load gives undef, and harms nothing as long as nobody uses
; that. So the optimizer may hoist a load out of a branch without knowing what other
; threads do, which it could not under C's rule.
;
; Rules: racing-load, data-race.
