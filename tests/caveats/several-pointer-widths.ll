; The world has one kind of address.
; check: compare --max-inputs 300 => tested
target datalayout = "p1:32:32"

define i8 @src(ptr addrspace(1) %p) {
  %r = load i8, ptr addrspace(1) %p
  ret i8 %r
}

define i8 @tgt(ptr addrspace(1) %p) {
  %unused = add i8 0, 0
  %r = load i8, ptr addrspace(1) %p
  ret i8 %r
}
