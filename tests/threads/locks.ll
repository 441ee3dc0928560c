; Locks, waits and endings.
@a = global [40 x i8] zeroinitializer
@b = global [40 x i8] zeroinitializer
@changed = global [48 x i8] zeroinitializer
@count = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_trylock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_cond_signal(ptr)
declare i32 @pthread_cond_wait(ptr, ptr)
declare void @_exit(i32)

define i64 @start(ptr %routine, ptr %argument) {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr %routine, ptr %argument)
  %thread = load i64, ptr %slot
  ret i64 %thread
}

define ptr @both(ptr %argument) {
  call i32 @pthread_mutex_lock(ptr @a)
  call i32 @pthread_mutex_lock(ptr @b)
  call i32 @pthread_mutex_unlock(ptr @b)
  call i32 @pthread_mutex_unlock(ptr @a)
  ret ptr null
}

define ptr @bump(ptr %argument) {
  call i32 @pthread_mutex_lock(ptr @a)
  %old = load i8, ptr @count
  %new = add i8 %old, 1
  store i8 %new, ptr @count
  call i32 @pthread_mutex_unlock(ptr @a)
  ret ptr null
}

define ptr @announce(ptr %argument) {
  call i32 @pthread_mutex_lock(ptr @a)
  store i8 1, ptr @count
  call i32 @pthread_mutex_unlock(ptr @a)
  call i32 @pthread_cond_signal(ptr @changed)
  ret ptr null
}

define ptr @leave(ptr %argument) {
  call void @_exit(i32 3)
  ret ptr null
}

; Two locks are taken in opposite orders.
; check: outcomes --function crossed => i8 0 | diverge
define i8 @crossed() {
  %thread0 = call i64 @start(ptr @both, ptr null)
  call i32 @pthread_mutex_lock(ptr @b)
  call i32 @pthread_mutex_lock(ptr @a)
  call i32 @pthread_mutex_unlock(ptr @a)
  call i32 @pthread_mutex_unlock(ptr @b)
  call i32 @pthread_join(i64 %thread0, ptr null)
  ret i8 0
}

; The load comes anywhere among the increments.
; check: outcomes --function peeks => i8 0 | i8 1 | i8 2 | i8 3
define i8 @peeks() {
  %thread0 = call i64 @start(ptr @bump, ptr null)
  %thread1 = call i64 @start(ptr @bump, ptr null)
  %thread2 = call i64 @start(ptr @bump, ptr null)
  call i32 @pthread_mutex_lock(ptr @a)
  %v = load i8, ptr @count
  call i32 @pthread_mutex_unlock(ptr @a)
  call i32 @pthread_join(i64 %thread0, ptr null)
  call i32 @pthread_join(i64 %thread1, ptr null)
  call i32 @pthread_join(i64 %thread2, ptr null)
  ret i8 %v
}

; A lock can be found taken.
; check: outcomes --function tries => i32 0 | i32 16
define i32 @tries() {
  %thread0 = call i64 @start(ptr @bump, ptr null)
  %error = call i32 @pthread_mutex_trylock(ptr @a)
  ret i32 %error
}

; A signal that comes before the wait is lost.
; check: outcomes --function waits_blindly => i8 1 | diverge
define i8 @waits_blindly() {
  %thread0 = call i64 @start(ptr @announce, ptr null)
  call i32 @pthread_mutex_lock(ptr @a)
  call i32 @pthread_cond_wait(ptr @changed, ptr @a)
  %v = load i8, ptr @count
  call i32 @pthread_mutex_unlock(ptr @a)
  call i32 @pthread_join(i64 %thread0, ptr null)
  ret i8 %v
}

; Its cause is not.
; check: outcomes --function waits => i8 1
define i8 @waits() {
  %thread0 = call i64 @start(ptr @announce, ptr null)
  call i32 @pthread_mutex_lock(ptr @a)
  br label %look
look:
  %v = load i8, ptr @count
  %set = trunc i8 %v to i1
  br i1 %set, label %done, label %wait
wait:
  call i32 @pthread_cond_wait(ptr @changed, ptr @a)
  br label %look
done:
  call i32 @pthread_mutex_unlock(ptr @a)
  call i32 @pthread_join(i64 %thread0, ptr null)
  ret i8 %v
}

; A loop that polls under a lock is left in the end.
; check: outcomes --function polls => i8 1
define i8 @polls() {
  %thread0 = call i64 @start(ptr @bump, ptr null)
  br label %look
look:
  call i32 @pthread_mutex_lock(ptr @a)
  %v = load i8, ptr @count
  call i32 @pthread_mutex_unlock(ptr @a)
  %set = trunc i8 %v to i1
  br i1 %set, label %done, label %look
done:
  call i32 @pthread_join(i64 %thread0, ptr null)
  ret i8 %v
}

; Whichever thread ends the program first decides how.
; check: outcomes --function abandons => i8 0 | exit
define i8 @abandons() {
  %thread0 = call i64 @start(ptr @leave, ptr null)
  ret i8 0
}

; A mutex is unlocked by its holder.
; check: outcomes --function unlocks => ub(library-misuse)
define void @unlocks() {
  call i32 @pthread_mutex_unlock(ptr @a)
  ret void
}
