; BEFORE returns 2 where each load reads the store that follows the other.
; check: compare => no-alarm
@x = global i8 0
@y = global i8 0
@seen = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  %v = load atomic i8, ptr @y monotonic, align 1
  store i8 %v, ptr @seen
  store atomic i8 1, ptr @x monotonic, align 1
  ret ptr null
}

define i8 @src() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  %v = load atomic i8, ptr @x monotonic, align 1
  store atomic i8 1, ptr @y monotonic, align 1
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %w = load i8, ptr @seen
  %r = add i8 %v, %w
  ret i8 %r
}

define i8 @tgt() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  %v = load atomic i8, ptr @x monotonic, align 1
  store atomic i8 1, ptr @y monotonic, align 1
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %w = load i8, ptr @seen
  %r = add i8 %w, %v
  ret i8 %r
}
