; Lesson 25. Can two threads both go first?
;
; Each thread raises its own flag, and then looks at the other's. In any interleaving,
; whoever looks last sees a flag that is up.

@x = global i8 0
@y = global i8 0
@seen = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  store atomic i8 1, ptr @y monotonic, align 1
  %x = load atomic i8, ptr @x monotonic, align 1
  store i8 %x, ptr @seen
  ret ptr null
}

define i1 @both_miss() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  store atomic i8 1, ptr @x monotonic, align 1
  %y = load atomic i8, ptr @y monotonic, align 1
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %x = load i8, ptr @seen
  %either = or i8 %x, %y
  %neither = icmp eq i8 %either, 0
  ret i1 %neither
}

define ptr @other_in_order(ptr %unused) {
  store atomic i8 1, ptr @y seq_cst, align 1
  %x = load atomic i8, ptr @x seq_cst, align 1
  store i8 %x, ptr @seen
  ret ptr null
}

define i1 @both_miss_in_order() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other_in_order, ptr null)
  store atomic i8 1, ptr @x seq_cst, align 1
  %y = load atomic i8, ptr @y seq_cst, align 1
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %x = load i8, ptr @seen
  %either = or i8 %x, %y
  %neither = icmp eq i8 %either, 0
  ret i1 %neither
}

; Predict: can both threads find the other's flag down?

; $ mayhap outcomes examples/25-store-buffering.ll --function both_miss
; @both_miss can do exactly this:
;   return i1 false  --replay w1
;   return i1 true   --replay w1-13.0.1
; $ mayhap outcomes examples/25-store-buffering.ll --function both_miss_in_order
; @both_miss_in_order can do exactly this:
;   return i1 false

; An atomic load may read an old store, as it does on a processor whose stores wait in
; a buffer. Only `seq_cst` puts accesses to different places in one order. Try `release`
; and `acquire`, which are not enough.
;
; Rules: atomic-read, thread.
