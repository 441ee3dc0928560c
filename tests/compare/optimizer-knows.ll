; why: opt makes each of the changes that must raise no alarm here.

; Assembly unwinds only if it says so.
; check: compare --src-fn assembles --tgt-fn assembles_nounwind => refines
; check: compare --src-fn may_unwind --tgt-fn may_unwind_nounwind => counterexample
define void @assembles() {
  call void asm sideeffect "sync", ""()
  ret void
}
define void @assembles_nounwind() {
  call void asm sideeffect "sync", ""() nounwind
  ret void
}
define void @may_unwind() {
  call void asm sideeffect unwind "sync", ""()
  ret void
}
define void @may_unwind_nounwind() {
  call void asm sideeffect unwind "sync", ""() nounwind
  ret void
}

; A volatile load may be forwarded to a plain one, but not the other way.
; check: compare --src-fn volatile_first --tgt-fn forwarded => no-alarm
; check: compare --src-fn volatile_first --tgt-fn doubled_wrongly => counterexample
; check: compare --src-fn plain_first --tgt-fn ignores_volatile => counterexample
define i8 @volatile_first(ptr %p) {
  %x = load volatile i8, ptr %p
  %y = load i8, ptr %p
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @forwarded(ptr %p) {
  %x = load volatile i8, ptr %p
  %r = add i8 %x, %x
  ret i8 %r
}
define i8 @doubled_wrongly(ptr %p) {
  %x = load volatile i8, ptr %p
  %r = or i8 %x, 1
  ret i8 %r
}
define i8 @plain_first(ptr %p) {
  %y = load i8, ptr %p
  %x = load volatile i8, ptr %p
  ret i8 %x
}
define i8 @ignores_volatile(ptr %p) {
  %y = load i8, ptr %p
  %x = load volatile i8, ptr %p
  ret i8 %y
}

; A trip through memory gives a pointer no object that it did not have.
; check: compare --src-fn spills --tgt-fn promoted => refines
define void @spills(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %again = load ptr, ptr %slot
  store i8 1, ptr %again
  ret void
}
define void @promoted(ptr %p) {
  store i8 1, ptr %p
  ret void
}

; Code that may not capture an address cannot store it either.
; check: compare --src-fn compares_lent --tgt-fn knows_it_differs => holds
@pointer = global ptr null
declare void @borrow(ptr captures(none))
define i1 @compares_lent() {
  %local = alloca i32
  call void @borrow(ptr %local)
  %other = load ptr, ptr @pointer
  %same = icmp eq ptr %local, %other
  ret i1 %same
}
define i1 @knows_it_differs() {
  %local = alloca i32
  call void @borrow(ptr %local)
  ret i1 false
}

; An address that was stored for all to see is no secret.
; check: compare --src-fn compares_published --tgt-fn assumes_it_differs => counterexample
@port = global ptr null
define i1 @compares_published() {
  %local = alloca i32
  store volatile ptr %local, ptr @port
  %other = load volatile ptr, ptr @port
  %same = icmp eq ptr %local, %other
  ret i1 %same
}
define i1 @assumes_it_differs() {
  %local = alloca i32
  store volatile ptr %local, ptr @port
  %other = load volatile ptr, ptr @port
  ret i1 false
}
