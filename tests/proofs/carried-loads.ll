; A register may carry what a place holds into the next round, and a load may pass an allocator.
; check: compare --function src_reloaded => refines
; check: compare --function src_overwritten --max-inputs 1 --timeout 10 => no-proof
; check: compare --function src_past_malloc => refines
; check: compare --function src_past_errno --max-inputs 1 --timeout 10 => no-proof

define void @src_reloaded(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  call void @use(i32 %x)
  %y = load i32, ptr %p
  %more = icmp ne i32 %y, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_reloaded(ptr noundef %p, ptr noundef %q) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %x = phi i32 [ %first, %entry ], [ %y, %loop ]
  call void @use(i32 %x)
  %y = load i32, ptr %p
  %more = icmp ne i32 %y, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The store may be to the same bytes.
define void @src_overwritten(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  call void @use(i32 %x)
  %y = load i32, ptr %p
  store i32 1, ptr %q
  %more = icmp ne i32 %y, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_overwritten(ptr noundef %p, ptr noundef %q) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %x = phi i32 [ %first, %entry ], [ %y, %loop ]
  call void @use(i32 %x)
  %y = load i32, ptr %p
  store i32 1, ptr %q
  %more = icmp ne i32 %y, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i64 @src_past_malloc(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %x = load i64, ptr %p
  %block = call ptr @malloc(i64 %n)
  %y = load i64, ptr %p
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %loop, label %exit
exit:
  ret i64 %y
}

define i64 @tgt_past_malloc(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %x = load i64, ptr %p
  %block = call ptr @malloc(i64 %n)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %loop, label %exit
exit:
  ret i64 %x
}

; An `int` may be `errno`.
define i32 @src_past_errno(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  %block = call ptr @malloc(i64 %n)
  %y = load i32, ptr %p
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %loop, label %exit
exit:
  ret i32 %y
}

define i32 @tgt_past_errno(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  %block = call ptr @malloc(i64 %n)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %loop, label %exit
exit:
  ret i32 %x
}

declare void @use(i32)
declare noalias ptr @malloc(i64) memory(inaccessiblemem: readwrite, errnomem: write)
