; With a second thread in view, a weakened ordering is a counterexample.
; check: compare => counterexample
; check: compare --src-fn tgt --tgt-fn src => holds
@data = global i8 0
@flag = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  store i8 1, ptr @data
  store atomic i8 1, ptr @flag release, align 1
  ret ptr null
}

define i8 @src() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  br label %spin
spin:
  %flag = load atomic i8, ptr @flag acquire, align 1
  %is_set = trunc i8 %flag to i1
  br i1 %is_set, label %read, label %spin
read:
  %data = load i8, ptr @data
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %low = and i8 %data, 3
  ret i8 %low
}

define i8 @tgt() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  br label %spin
spin:
  %flag = load atomic i8, ptr @flag monotonic, align 1
  %is_set = trunc i8 %flag to i1
  br i1 %is_set, label %read, label %spin
read:
  %data = load i8, ptr @data
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %low = and i8 %data, 3
  ret i8 %low
}
