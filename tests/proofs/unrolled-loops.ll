; One round of AFTER may stand for several of BEFORE, and a round may be made before the loop.
; check: compare --function src_twice => refines
; check: compare --function src_no_remainder --max-inputs 1 => no-proof
; check: compare --function src_signed_step --max-inputs 1 => no-proof
; check: compare --function src_peeled => refines
; check: compare --function src_peeled_again --max-inputs 1 => no-proof

define void @src_twice(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_twice(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %check, label %exit
check:
  %even = and i32 %n, -2
  %few = icmp eq i32 %n, 1
  br i1 %few, label %last, label %loop
loop:
  %i = phi i32 [ 0, %check ], [ %next, %loop ]
  call void @use(i32 %i)
  %second = add nuw i32 %i, 1
  call void @use(i32 %second)
  %next = add nuw i32 %i, 2
  %done = icmp eq i32 %next, %even
  br i1 %done, label %rest, label %loop
rest:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %last, label %exit
last:
  call void @use(i32 %even)
  br label %exit
exit:
  ret void
}

; The last of an odd number of rounds is lost.
define void @src_no_remainder(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_no_remainder(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %check, label %exit
check:
  %even = and i32 %n, -2
  %few = icmp eq i32 %n, 1
  br i1 %few, label %last, label %loop
loop:
  %i = phi i32 [ 0, %check ], [ %next, %loop ]
  call void @use(i32 %i)
  %second = add nuw i32 %i, 1
  call void @use(i32 %second)
  %next = add nuw i32 %i, 2
  %done = icmp eq i32 %next, %even
  br i1 %done, label %rest, label %loop
rest:
  %odd = trunc i32 %n to i1
  br label %exit
last:
  call void @use(i32 %even)
  br label %exit
exit:
  ret void
}

; The counter may pass 2^31.
define void @src_signed_step(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_signed_step(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %check, label %exit
check:
  %even = and i32 %n, -2
  %few = icmp eq i32 %n, 1
  br i1 %few, label %last, label %loop
loop:
  %i = phi i32 [ 0, %check ], [ %next, %loop ]
  call void @use(i32 %i)
  %second = add nuw i32 %i, 1
  call void @use(i32 %second)
  %next = add nsw i32 %i, 2
  %done = icmp eq i32 %next, %even
  br i1 %done, label %rest, label %loop
rest:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %last, label %exit
last:
  call void @use(i32 %even)
  br label %exit
exit:
  ret void
}

define void @src_peeled(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ 7, %entry ], [ %n, %loop ]
  call void @use(i32 %old)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_peeled(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %first, label %exit
first:
  call void @use(i32 7)
  %one = icmp eq i32 %n, 1
  br i1 %one, label %exit, label %loop
loop:
  %i = phi i32 [ 1, %first ], [ %next, %loop ]
  call void @use(i32 %n)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The loop starts over after the peeled round.
define void @src_peeled_again(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ 7, %entry ], [ %n, %loop ]
  call void @use(i32 %old)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_peeled_again(i32 noundef %n) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %first, label %exit
first:
  call void @use(i32 7)
  %one = icmp eq i32 %n, 1
  br i1 %one, label %exit, label %loop
loop:
  %i = phi i32 [ 0, %first ], [ %next, %loop ]
  call void @use(i32 %n)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @use(i32)
