; Lesson 26. If the flag is up, is the data there?
;
; One thread writes some data and then raises a flag. The other waits for the flag, and
; then reads the data.

@data = global i8 0
@flag = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  store i8 1, ptr @data
  store atomic i8 1, ptr @flag release, align 1
  ret ptr null
}

define i8 @acquires() {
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

define i8 @only_looks() {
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

; Predict: what can each of the two return?

; $ mayhap outcomes examples/26-message-passing.ll --function acquires
; @acquires can do exactly this:
;   return i8 1
; $ mayhap outcomes examples/26-message-passing.ll --function only_looks
; @only_looks can do exactly this:
;   return i8 0..=3 (undef)

; It takes both halves, a release and an acquire that reads it, for the store of the data
; to happen before its load. With one half missing they race, however long the reader
; has waited. `mayhap explain` shows each thread in a column, and what each load read.
;
; Rules: happens-before, racing-load.
