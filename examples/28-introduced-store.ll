; Lesson 28. Why may LICM not add a store?
;
; To keep a variable in a register across a loop, a pass would like to load it before the
; loop and store it afterwards, whether or not the loop changed it. Here is that step
; alone. The other thread owns @count, and the first leaves it alone.

@count = global i8 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define void @src(i1 noundef %is_mine) {
  br i1 %is_mine, label %set, label %done
set:
  store i8 1, ptr @count
  br label %done
done:
  ret void
}

define void @tgt(i1 noundef %is_mine) {
  %old = load i8, ptr @count
  %new = select i1 %is_mine, i8 1, i8 %old
  store i8 %new, ptr @count
  ret void
}

define ptr @other(ptr %unused) {
  store i8 1, ptr @count
  ret ptr null
}

define i1 @with_src() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  call void @src(i1 false)
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %count = load i8, ptr @count
  %is_kept = icmp eq i8 %count, 1
  ret i1 %is_kept
}

define i1 @with_tgt() {
  %slot = alloca i64
  call i32 @pthread_create(ptr %slot, ptr null, ptr @other, ptr null)
  call void @tgt(i1 false)
  %thread = load i64, ptr %slot
  call i32 @pthread_join(i64 %thread, ptr null)
  %count = load i8, ptr @count
  %is_kept = icmp eq i8 %count, 1
  ret i1 %is_kept
}

; Predict: @tgt only writes back what it has read. Can anybody tell?

; $ mayhap compare examples/28-introduced-store.ll
; @src -> @tgt: inconclusive: a difference at line 23 of AFTER cannot be judged: AFTER stores where BEFORE does not, and could race with another thread
; ...
; $ mayhap outcomes examples/28-introduced-store.ll --function with_src
; @with_src can do exactly this:
;   return i1 true
; $ mayhap outcomes examples/28-introduced-store.ll --function with_tgt
; @with_tgt can do exactly this:
;   return any i1 (undef)

; The added store races with the owner's, and undoes it. So LICM promotes a variable only if
; the loop stores to it in any case, or no other thread can have it: a local that has not
; escaped, or an argument that is `noalias` and `writable`.
;
; Rules: other-threads, racing-load.
