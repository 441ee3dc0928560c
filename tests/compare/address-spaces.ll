; why: no object wraps around the end of a narrow address space, so an access may be split.
target datalayout = "e-p:64:64-p1:16:16"

; check: compare --src-fn whole --tgt-fn split => holds
define void @whole(ptr addrspace(1) %p) {
  store i64 0, ptr addrspace(1) %p, align 4
  ret void
}
define void @split(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p
  %high = getelementptr inbounds i8, ptr addrspace(1) %p, i16 4
  store i32 0, ptr addrspace(1) %high
  ret void
}
