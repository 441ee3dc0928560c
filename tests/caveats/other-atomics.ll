; An exchange carries on a release sequence, and a store does not.
; check: compare => inconclusive
@a = global i32 0
@b = global i32 0

define void @src() {
  atomicrmw xchg ptr @a, i32 1 monotonic
  ret void
}

define void @tgt() {
  store atomic i32 1, ptr @a monotonic, align 4
  ret void
}
