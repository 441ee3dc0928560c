; The wide load reads only the last store to its half.
; check: outcomes --function f => incomplete
@x = global i16 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  store atomic i8 1, ptr @x monotonic, align 2
  ret ptr null
}

define void @f() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  load atomic i16, ptr @x monotonic, align 2
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  ret void
}
