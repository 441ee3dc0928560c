; A byte that is copied stays what it is, wherever the copy goes. Any other store may change it.
; check: compare --function src_copied => refines
; check: compare --function src_other --max-inputs 1 --timeout 10 => no-proof

define void @src_copied(ptr %p, ptr %q, ptr %r) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  %y = load i8, ptr %r
  store i8 %x, ptr %q
  %again = load i8, ptr %p
  %more = call i1 @next(i8 %again)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_copied(ptr %p, ptr %q, ptr %r) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  %y = load i8, ptr %r
  store i8 %x, ptr %q
  %more = call i1 @next(i8 %x)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_other(ptr %p, ptr %q, ptr %r) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  %y = load i8, ptr %r
  store i8 %y, ptr %q
  %again = load i8, ptr %p
  %more = call i1 @next(i8 %again)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_other(ptr %p, ptr %q, ptr %r) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  %y = load i8, ptr %r
  store i8 %y, ptr %q
  %more = call i1 @next(i8 %x)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i1 @next(i8)
