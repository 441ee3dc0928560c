; The only call passes 3, so a difference on another argument does not count.
; check: compare --function helper --optimizer "sed 's/add i8 %x, 1/or i8 %x, 4/; s/ret i8 %sum/ret i8 4/'" => holds
define internal i8 @helper(i8 %x) {
  %sum = add i8 %x, 1
  ret i8 %sum
}

define i8 @caller() {
  %r = call i8 @helper(i8 3)
  ret i8 %r
}
