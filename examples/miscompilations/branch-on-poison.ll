; A select on poison is poison. The branch that replaces it is UB.
; wrong: opt-14 jump-threading new-ub
define i8 @f(i8 %x, i8 noundef %y, i8 %z) {
entry:
  switch i8 %x, label %join [ i8 3, label %test
                              i8 0, label %zero ]
zero:
  br label %join
test:
  %negative = icmp slt i8 %z, 0
  br label %join
join:
  %condition = phi i1 [ false, %zero ], [ %negative, %test ], [ true, %entry ]
  %remainder = urem i8 %x, %y
  %result = select i1 %condition, i8 0, i8 %remainder
  ret i8 %result
}
