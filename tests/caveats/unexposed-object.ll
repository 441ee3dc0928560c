; An integer may happen to be the address of a `noalias` argument, which nothing has exposed.
; check: compare --max-inputs 300 => tested
define i8 @src(ptr noalias noundef %p, i64 noundef %x) {
  %q = inttoptr i64 %x to ptr
  %v = load i8, ptr %p
  %w = load i8, ptr %q
  %i = ptrtoaddr ptr %p to i64
  %same = icmp eq i64 %i, %x
  %r = zext i1 %same to i8
  ret i8 %r
}

define i8 @tgt(ptr noalias noundef %p, i64 noundef %x) {
  ret i8 0
}
