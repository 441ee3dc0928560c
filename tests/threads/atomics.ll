; Loops that wait, weak exchanges, `unordered`, and what is not generated.
@x = global i8 0, align 2
@y = global i8 0
@wide = global i16 0
@count = global i8 0
@own = thread_local global i8 1
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define i64 @start(ptr %routine, ptr %argument) {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr %routine, ptr %argument)
  %thread = load i64, ptr %slot
  ret i64 %thread
}

define ptr @swap_in(ptr %argument) {
  br label %spin
spin:
  %was = atomicrmw xchg ptr @x, i8 1 acquire
  %won = icmp eq i8 %was, 0
  br i1 %won, label %locked, label %spin
locked:
  %old = load i8, ptr @count
  %new = add i8 %old, 1
  store i8 %new, ptr @count
  store atomic i8 0, ptr @x release, align 1
  ret ptr null
}

define ptr @exchange_in(ptr %argument) {
  br label %spin
spin:
  %pair = cmpxchg weak ptr @x, i8 0, i8 1 acquire monotonic
  %won = extractvalue { i8, i1 } %pair, 1
  br i1 %won, label %locked, label %spin
locked:
  %old = load i8, ptr @count
  %new = add i8 %old, 1
  store i8 %new, ptr @count
  store atomic i8 0, ptr @x release, align 1
  ret ptr null
}

define ptr @set(ptr %argument) {
  store atomic i8 1, ptr %argument monotonic, align 1
  ret ptr null
}

define ptr @echo(ptr %argument) {
  %v = load atomic i8, ptr @y monotonic, align 1
  store atomic i8 1, ptr @x monotonic, align 1
  ret ptr null
}

define ptr @set_own(ptr %argument) {
  store i8 2, ptr @own
  ret ptr null
}

; A spin lock loses no increment.
; check: outcomes --function spin_lock => i8 3
define i8 @spin_lock() {
  %thread0 = call i64 @start(ptr @swap_in, ptr null)
  %thread1 = call i64 @start(ptr @swap_in, ptr null)
  %thread2 = call i64 @start(ptr @exchange_in, ptr null)
  call i32 @pthread_join(i64 %thread0, ptr null)
  call i32 @pthread_join(i64 %thread1, ptr null)
  call i32 @pthread_join(i64 %thread2, ptr null)
  %v = load i8, ptr @count
  ret i8 %v
}

; Nobody sets what it waits for.
; check: outcomes --function spins_for_ever => diverge
define void @spins_for_ever() {
  %thread0 = call i64 @start(ptr @set, ptr @y)
  br label %spin
spin:
  %v = load atomic i8, ptr @x acquire, align 1
  %set = trunc i8 %v to i1
  br i1 %set, label %done, label %spin
done:
  call i32 @pthread_join(i64 %thread0, ptr null)
  ret void
}

; Two `unordered` loads need not see the stores in order.
; check: outcomes --function unordered => i8 -1 | i8 0 | i8 1
define i8 @unordered() {
  %thread0 = call i64 @start(ptr @set, ptr @x)
  %first = load atomic i8, ptr @x unordered, align 1
  %second = load atomic i8, ptr @x unordered, align 1
  call i32 @pthread_join(i64 %thread0, ptr null)
  %r = sub i8 %second, %first
  ret i8 %r
}

; Two `monotonic` ones do.
; check: outcomes --function monotonic => i8 0 | i8 1
define i8 @monotonic() {
  %thread0 = call i64 @start(ptr @set, ptr @x)
  %first = load atomic i8, ptr @x monotonic, align 1
  %second = load atomic i8, ptr @x monotonic, align 1
  call i32 @pthread_join(i64 %thread0, ptr null)
  %r = sub i8 %second, %first
  ret i8 %r
}

; Each load could see the store that follows the other.
; check: outcomes --function load_buffering => incomplete
define i8 @load_buffering() {
  %thread0 = call i64 @start(ptr @echo, ptr null)
  %v = load atomic i8, ptr @x monotonic, align 1
  store atomic i8 1, ptr @y monotonic, align 1
  call i32 @pthread_join(i64 %thread0, ptr null)
  ret i8 %v
}

; Stores of different sizes are not supported.
; check: outcomes --function mixed_sizes => incomplete
define void @mixed_sizes() {
  %thread0 = call i64 @start(ptr @set, ptr @wide)
  store atomic i16 2, ptr @wide monotonic, align 2
  call i32 @pthread_join(i64 %thread0, ptr null)
  ret void
}

; Each thread has its own copy.
; check: outcomes --function thread_local => i8 1
define i8 @thread_local() {
  %thread0 = call i64 @start(ptr @set_own, ptr null)
  call i32 @pthread_join(i64 %thread0, ptr null)
  %v = load i8, ptr @own
  ret i8 %v
}
