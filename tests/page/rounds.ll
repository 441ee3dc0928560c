; A choice in each round of a loop.
define i8 @main() {
entry:
  br label %loop
loop:
  %count = phi i8 [ 1, %entry ], [ %next, %loop ]
  %again = freeze i1 poison
  %next = add i8 %count, 1
  %more = icmp ult i8 %count, 12
  %both = and i1 %again, %more
  br i1 %both, label %loop, label %exit
exit:
  ret i8 %count
}
