; Two registers that agree after the first round are not taken for each other.
; check: compare --function src_kept => refines
; check: compare --function src_mistaken --max-inputs 1 --timeout 2 => no-proof

define i32 @src_kept(ptr %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 0, %entry ], [ %better, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %total = add i32 %sum, %x
  %half = trunc i64 %i to i32
  %is_large = icmp ugt i32 %total, %half
  %better = select i1 %is_large, i32 %total, i32 %best
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %better
}

define i32 @tgt_kept(ptr %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 0, %entry ], [ %better, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %total = add i32 %sum, %x
  %half = trunc i64 %i to i32
  %is_large = icmp ugt i32 %total, %half
  %better = select i1 %is_large, i32 %total, i32 %best
  %next = add nuw i64 %i, 1
  %more = icmp ugt i64 %n, %next
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %better
}

define i32 @src_mistaken(ptr %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 0, %entry ], [ %better, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %total = add i32 %sum, %x
  %half = trunc i64 %i to i32
  %is_large = icmp ugt i32 %total, %half
  %better = select i1 %is_large, i32 %total, i32 %best
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %better
}

define i32 @tgt_mistaken(ptr %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 0, %entry ], [ %better, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %total = add i32 %sum, %x
  %half = trunc i64 %i to i32
  %is_large = icmp ugt i32 %total, %half
  %better = select i1 %is_large, i32 %total, i32 %best
  %next = add nuw i64 %i, 1
  %more = icmp ugt i64 %n, %next
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %total
}
