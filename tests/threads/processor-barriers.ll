; why: the processor's full barriers order a store before a later load.
; The digits of the result are 9, then r0 and r1.
; check: outcomes --function f => i32 901 | i32 910 | i32 911
@x = global i32 0
@y = global i32 0
@r0 = global i32 0
@r1 = global i32 0
declare void @llvm.x86.sse2.mfence()
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @thread0(ptr %unused) {
  store atomic i32 1, ptr @x monotonic, align 4
  call void asm sideeffect "lock; addl $$0,0(%rsp)", "~{memory}"()
  %r0 = load atomic i32, ptr @y monotonic, align 4
  store i32 %r0, ptr @r0
  ret ptr null
}

define ptr @thread1(ptr %unused) {
  store atomic i32 1, ptr @y monotonic, align 4
  call void @llvm.x86.sse2.mfence()
  %r1 = load atomic i32, ptr @x monotonic, align 4
  store i32 %r1, ptr @r1
  ret ptr null
}

define i32 @f() {
  %slot0 = alloca i64
  call i32 @pthread_create(ptr %slot0, ptr null, ptr @thread0, ptr null)
  %slot1 = alloca i64
  call i32 @pthread_create(ptr %slot1, ptr null, ptr @thread1, ptr null)
  %id0 = load i64, ptr %slot0
  call i32 @pthread_join(i64 %id0, ptr null)
  %id1 = load i64, ptr %slot1
  call i32 @pthread_join(i64 %id1, ptr null)
  %r0 = load i32, ptr @r0
  %shift.r0 = mul i32 9, 10
  %with.r0 = add i32 %shift.r0, %r0
  %r1 = load i32, ptr @r1
  %shift.r1 = mul i32 %with.r0, 10
  %with.r1 = add i32 %shift.r1, %r1
  ret i32 %with.r1
}
