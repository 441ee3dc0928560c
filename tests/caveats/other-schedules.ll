; The loop counts its rounds, so each is one more schedule.
; check: outcomes --function f --timeout 0.3 => incomplete
@x = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %unused) {
  store atomic i8 1, ptr @x monotonic, align 1
  ret ptr null
}

define void @f() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  br label %spin
spin:
  %rounds = phi i64 [ 0, %0 ], [ %more, %spin ]
  %more = add i64 %rounds, 1
  %v = load atomic i8, ptr @x monotonic, align 1
  %is_set = trunc i8 %v to i1
  br i1 %is_set, label %done, label %spin
done:
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  ret void
}
