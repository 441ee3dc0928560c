; AFTER may have its UB before a loop only if BEFORE is sure to get through that loop unseen.
; check: compare --function src_ending => refines
; check: compare --function src_endless --max-inputs 1 --timeout 10 => no-proof
; check: compare --function src_observed --max-inputs 1 => no-proof

define i32 @src_ending(ptr noundef %list, i32 noundef %d) mustprogress {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  %q = udiv i32 100, %d
  ret i32 %q
}

define i32 @tgt_ending(ptr noundef %list, i32 noundef %d) mustprogress {
entry:
  %q = udiv i32 100, %d
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %q
}

; The list may be a ring.
define i32 @src_endless(ptr noundef %list, i32 noundef %d) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  %q = udiv i32 100, %d
  ret i32 %q
}

define i32 @tgt_endless(ptr noundef %list, i32 noundef %d) {
entry:
  %q = udiv i32 100, %d
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %q
}

; The callee may exit.
define i32 @src_observed(ptr noundef %list, i32 noundef %d) mustprogress {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  call void @look()
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  %q = udiv i32 100, %d
  ret i32 %q
}

define i32 @tgt_observed(ptr noundef %list, i32 noundef %d) mustprogress {
entry:
  %q = udiv i32 100, %d
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  call void @look()
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %q
}

declare void @look()
