; A target may change the bits.
; check: compare --max-inputs 300 => tested
define ptr addrspace(1) @src(ptr %p) {
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

define ptr addrspace(1) @tgt(ptr %p) {
  %unused = add i8 0, 0
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}
