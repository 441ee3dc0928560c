; Neither store happens before the other, so each load may see either.
; check: outcomes --function f => i8 17 | i8 18 | i8 33 | i8 34
@cell = global i8 0

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  store atomic i8 1, ptr @cell unordered, align 1
  ret ptr null
}

define i8 @f() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  store atomic i8 2, ptr @cell unordered, align 1
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %first = load atomic i8, ptr @cell unordered, align 1
  %second = load atomic i8, ptr @cell unordered, align 1
  %high = shl i8 %first, 4
  %both = or i8 %high, %second
  ret i8 %both
}
