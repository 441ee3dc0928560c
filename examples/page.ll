; mayhap explain examples/page.ll --arg 126 --html page.html
define i8 @nudge(i8 %x) {
  %slot = alloca [4 x i8]
  %junk = load i8, ptr %slot
  %low = and i8 %junk, 3
  %step = freeze i8 %low
  %sum = add nsw i8 %x, %step
  store i8 %sum, ptr %slot
  %again = load i8, ptr %slot
  %negative = icmp slt i8 %again, 0
  br i1 %negative, label %minus, label %plus
minus:
  ret i8 0
plus:
  ret i8 %again
}
