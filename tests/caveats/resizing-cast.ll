; A target may fill the new bits with anything.
; check: compare --max-inputs 300 => inconclusive
target datalayout = "p1:32:32"

define i64 @src(ptr addrspace(1) noundef dereferenceable(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}

define i64 @tgt(ptr addrspace(1) noundef dereferenceable(1) %p) {
  ret i64 0
}
