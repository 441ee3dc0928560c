; why: a futex compares its word with the last store, in the one order of `seq_cst` operations.
target triple = "x86_64-unknown-linux-gnu"

@word = global i32 0
@waiters = global i32 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare i64 @syscall(i64, ...)

define ptr @waiter(ptr %unused) {
  store atomic i32 1, ptr @waiters seq_cst, align 4
  %result = call i64 (i64, ...) @syscall(i64 202, ptr @word, i32 0, i32 0, ptr null)
  %carried = inttoptr i64 %result to ptr
  ret ptr %carried
}

; The waiter is woken or does not wait. If nobody looks for it, it may wait for ever.
; check: outcomes --function f --arg true => i64 0 | i64 -1
; check: outcomes --function f --arg false => i64 -1 | diverge
define i64 @f(i1 %looks) {
entry:
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @waiter, ptr null)
  store atomic i32 1, ptr @word seq_cst, align 4
  %waiters = load atomic i32, ptr @waiters seq_cst, align 4
  %is_awaited = icmp ne i32 %waiters, 0
  %wakes = and i1 %is_awaited, %looks
  br i1 %wakes, label %wake, label %join
wake:
  call i64 (i64, ...) @syscall(i64 202, ptr @word, i32 1, i32 1)
  br label %join
join:
  %id = load i64, ptr %slot
  call i32 @pthread_join(i64 %id, ptr %slot)
  %result = load i64, ptr %slot
  ret i64 %result
}
