; The witnesses in commands.tsv are of these very functions.

define i2 @frozen() {
  %a = freeze i2 poison
  %b = udiv i2 1, %a
  %c = freeze i2 undef
  %r = xor i2 %b, %c
  ret i2 %r
}

define i2 @sometimes_poison() {
  %a = freeze i2 poison
  %b = add nuw i2 %a, 1
  %r = freeze i2 %b
  ret i2 %r
}

define <2 x i1> @loose() {
  ret <2 x i1> undef
}

define i1 @address() {
  %a = alloca i8
  %b = alloca i8
  %r = icmp ult ptr %a, %b
  ret i1 %r
}

define i8 @fresh() {
  %a = alloca i8
  %r = load i8, ptr %a
  %z = and i8 %r, 0
  ret i8 %z
}
