; An unrolled loop works out its count before it starts. That is right where BEFORE's own loop needs a count that is
; well defined, and wrong where that loop may end first, or takes its count frozen.
; check: compare --function src_counted => refines
; check: compare --function src_counted_down => refines
; check: compare --function src_frozen_count --max-inputs 1 --timeout 2 => no-proof
; check: compare --function src_left_early --max-inputs 1 --timeout 2 => no-proof
; check: compare --function src_other_count --max-inputs 1 => no-proof

define void @src_counted(ptr %p, i64 %n) mustprogress {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_counted(ptr %p, i64 %n) mustprogress {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %start
start:
  %odd = and i64 %n, 1
  %even = sub i64 %n, %odd
  %is_one = icmp eq i64 %n, 1
  br i1 %is_one, label %last, label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %j = add nuw i64 %i, 1
  %beside = getelementptr inbounds i16, ptr %p, i64 %j
  store i16 7, ptr %beside
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, %even
  br i1 %done, label %rest, label %loop
rest:
  %has_more = icmp ne i64 %odd, 0
  br i1 %has_more, label %last, label %exit
last:
  %k = phi i64 [ 0, %start ], [ %next, %rest ]
  %end = getelementptr inbounds i16, ptr %p, i64 %k
  store i16 7, ptr %end
  br label %exit
exit:
  ret void
}

define void @src_counted_down(ptr %p, i32 %n) mustprogress {
entry:
  %length = zext i32 %n to i64
  %end = getelementptr inbounds i16, ptr %p, i64 %length
  br label %loop
loop:
  %cursor = phi ptr [ %end, %entry ], [ %at, %loop ]
  %left = phi i32 [ %n, %entry ], [ %fewer, %loop ]
  %at = getelementptr inbounds i8, ptr %cursor, i64 -2
  store i16 7, ptr %at
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_counted_down(ptr %p, i32 %n) mustprogress {
entry:
  %length = zext i32 %n to i64
  %end = getelementptr inbounds i16, ptr %p, i64 %length
  %is_short = icmp ult i32 %n, 4
  br i1 %is_short, label %resume, label %prepare
prepare:
  %spare = and i32 %n, 3
  %whole = and i64 %length, -4
  %back = mul i64 %whole, -2
  %stop = getelementptr i8, ptr %end, i64 %back
  br label %wide
wide:
  %i = phi i64 [ 0, %prepare ], [ %next, %wide ]
  %next = add nuw i64 %i, 4
  %offset = mul i64 %next, -2
  %four = getelementptr i8, ptr %end, i64 %offset
  store <4 x i16> splat (i16 7), ptr %four, align 2
  %is_through = icmp eq i64 %next, %whole
  br i1 %is_through, label %middle, label %wide
middle:
  %is_all = icmp eq i32 %spare, 0
  br i1 %is_all, label %exit, label %resume
resume:
  %start = phi ptr [ %end, %entry ], [ %stop, %middle ]
  %count = phi i32 [ %n, %entry ], [ %spare, %middle ]
  br label %loop
loop:
  %cursor = phi ptr [ %start, %resume ], [ %at, %loop ]
  %left = phi i32 [ %count, %resume ], [ %fewer, %loop ]
  %at = getelementptr inbounds i8, ptr %cursor, i64 -2
  store i16 7, ptr %at
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @src_frozen_count(ptr %p, i64 %n) mustprogress {
entry:
  %count = freeze i64 %n
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_frozen_count(ptr %p, i64 %n) mustprogress {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %start
start:
  %odd = and i64 %n, 1
  %even = sub i64 %n, %odd
  %is_one = icmp eq i64 %n, 1
  br i1 %is_one, label %last, label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %j = add nuw i64 %i, 1
  %beside = getelementptr inbounds i16, ptr %p, i64 %j
  store i16 7, ptr %beside
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, %even
  br i1 %done, label %rest, label %loop
rest:
  %has_more = icmp ne i64 %odd, 0
  br i1 %has_more, label %last, label %exit
last:
  %k = phi i64 [ 0, %start ], [ %next, %rest ]
  %end = getelementptr inbounds i16, ptr %p, i64 %k
  store i16 7, ptr %end
  br label %exit
exit:
  ret void
}

define void @src_left_early(ptr %p, i64 %n) mustprogress {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %seen = load i8, ptr %p
  %stops = icmp eq i8 %seen, 0
  br i1 %stops, label %exit, label %body
body:
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_left_early(ptr %p, i64 %n) mustprogress {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %start
start:
  %odd = and i64 %n, 1
  %even = sub i64 %n, %odd
  %is_one = icmp eq i64 %n, 1
  br i1 %is_one, label %last, label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %second ]
  %seen1 = load i8, ptr %p
  %stops1 = icmp eq i8 %seen1, 0
  br i1 %stops1, label %exit, label %first
first:
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %seen2 = load i8, ptr %p
  %stops2 = icmp eq i8 %seen2, 0
  br i1 %stops2, label %exit, label %second
second:
  %j = add nuw i64 %i, 1
  %beside = getelementptr inbounds i16, ptr %p, i64 %j
  store i16 7, ptr %beside
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, %even
  br i1 %done, label %rest, label %loop
rest:
  %has_more = icmp ne i64 %odd, 0
  br i1 %has_more, label %last, label %exit
last:
  %k = phi i64 [ 0, %start ], [ %next, %rest ]
  %seen3 = load i8, ptr %p
  %stops3 = icmp eq i8 %seen3, 0
  br i1 %stops3, label %exit, label %third
third:
  %end = getelementptr inbounds i16, ptr %p, i64 %k
  store i16 7, ptr %end
  br label %exit
exit:
  ret void
}

; The remainder is that of another number.
define void @src_other_count(ptr %p, i64 %n, i64 %m) mustprogress {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_other_count(ptr %p, i64 %n, i64 %m) mustprogress {
entry:
  %is_empty = icmp eq i64 %n, 0
  br i1 %is_empty, label %exit, label %start
start:
  %odd = and i64 %m, 1
  %even = sub i64 %n, %odd
  %is_one = icmp eq i64 %n, 1
  br i1 %is_one, label %last, label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %j = add nuw i64 %i, 1
  %beside = getelementptr inbounds i16, ptr %p, i64 %j
  store i16 7, ptr %beside
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, %even
  br i1 %done, label %rest, label %loop
rest:
  %has_more = icmp ne i64 %odd, 0
  br i1 %has_more, label %last, label %exit
last:
  %k = phi i64 [ 0, %start ], [ %next, %rest ]
  %end = getelementptr inbounds i16, ptr %p, i64 %k
  store i16 7, ptr %end
  br label %exit
exit:
  ret void
}
