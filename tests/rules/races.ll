; What comes of accesses that race.
@x = global i8 0
@pair = global i16 0
@flag = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare ptr @malloc(i64)
declare void @free(ptr)

define i64 @start(ptr %routine, ptr %argument) {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr %routine, ptr %argument)
  %thread = load i64, ptr %slot
  ret i64 %thread
}

define ptr @write(ptr %argument) {
  store i8 1, ptr %argument
  ret ptr null
}

define ptr @read(ptr %argument) {
  load i8, ptr %argument
  ret ptr null
}


; The load gives undef whether it comes first or last.
; check: outcomes --function used => i8 0 | i8 2
; check: outcomes --function used --set data-race=ub => ub(data-race)
define i8 @used() {
  %thread0 = call i64 @start(ptr @write, ptr @x)
  %v = load i8, ptr @x
  call i32 @pthread_join(i64 %thread0, ptr null)
  %r = and i8 %v, 2
  ret i8 %r
}

; The optimizer makes such loads.
; check: outcomes --function unused => i8 7
define i8 @unused() {
  %thread0 = call i64 @start(ptr @write, ptr @x)
  %v = load i8, ptr @x
  call i32 @pthread_join(i64 %thread0, ptr null)
  %r = select i1 false, i8 %v, i8 7
  ret i8 %r
}

; No execution gets a value to branch on.
; check: outcomes --function branches => ub(branch-on-undefined)
define i8 @branches() {
  %thread0 = call i64 @start(ptr @write, ptr @x)
  %v = load i8, ptr @x
  call i32 @pthread_join(i64 %thread0, ptr null)
  switch i8 %v, label %done [ i8 0, label %done ]
done:
  ret i8 0
}

; A load that follows two stores that raced may see either.
; check: outcomes --function stores => i8 0 | i8 2
define i8 @stores() {
  %thread0 = call i64 @start(ptr @write, ptr @x)
  store i8 1, ptr @x
  call i32 @pthread_join(i64 %thread0, ptr null)
  %v = load i8, ptr @x
  %r = and i8 %v, 2
  ret i8 %r
}

; A store that follows both mends that.
; check: outcomes --function mended => i8 5
define i8 @mended() {
  %thread0 = call i64 @start(ptr @write, ptr @x)
  store i8 1, ptr @x
  call i32 @pthread_join(i64 %thread0, ptr null)
  store i8 5, ptr @x
  %v = load i8, ptr @x
  ret i8 %v
}

; Only the bytes that race are undef.
; check: outcomes --function other_byte => i16 0
define i16 @other_byte() {
  %thread0 = call i64 @start(ptr @write, ptr @pair)
  %v = load i16, ptr @pair
  call i32 @pthread_join(i64 %thread0, ptr null)
  %r = lshr i16 %v, 8
  ret i16 %r
}

; An atomic load races with a plain store.
; check: outcomes --function half_atomic => i8 0 | i8 2
define i8 @half_atomic() {
  %thread0 = call i64 @start(ptr @write, ptr @x)
  %v = load atomic i8, ptr @x seq_cst, align 1
  call i32 @pthread_join(i64 %thread0, ptr null)
  %r = and i8 %v, 2
  ret i8 %r
}

; A race with `free`.
; check: outcomes --function frees => ub(use-after-free)
define void @frees() {
  %p = call ptr @malloc(i64 1)
  %thread = call i64 @start(ptr @read, ptr %p)
  call void @free(ptr %p)
  call i32 @pthread_join(i64 %thread, ptr null)
  ret void
}

define i64 @lend() {
  %local = alloca i8
  %thread = call i64 @start(ptr @write, ptr %local)
  ret i64 %thread
}

; A race with the end of a frame.
; check: outcomes --function returns => ub(use-after-return)
define void @returns() {
  %thread = call i64 @lend()
  call i32 @pthread_join(i64 %thread, ptr null)
  ret void
}

define ptr @publish_narrowly(ptr %argument) {
  store i8 1, ptr @x
  store atomic i8 1, ptr @flag syncscope("singlethread") release, align 1
  ret ptr null
}

; `singlethread` orders nothing for another thread.
; check: outcomes --function narrow_scope => i8 0 | i8 2
define i8 @narrow_scope() {
  %thread0 = call i64 @start(ptr @publish_narrowly, ptr null)
  br label %spin
spin:
  %flag = load atomic i8, ptr @flag acquire, align 1
  %set = trunc i8 %flag to i1
  br i1 %set, label %read, label %spin
read:
  %v = load i8, ptr @x
  call i32 @pthread_join(i64 %thread0, ptr null)
  %r = and i8 %v, 2
  ret i8 %r
}
