; The second callee may read the store through the pointer that the first one kept, and the callee may return the pointer.
; check: compare --max-inputs 300 => tested
; check: compare --max-inputs 300 --src-fn reloads --tgt-fn forwards => tested
declare void @keep(ptr captures(address, read_provenance))
declare void @later()
declare ptr @hand_back(ptr captures(ret: address, provenance))

define void @src() {
  %slot = alloca i8
  call void @keep(ptr %slot)
  store i8 1, ptr %slot
  call void @later()
  ret void
}

define void @tgt() {
  %slot = alloca i8
  call void @keep(ptr %slot)
  call void @later()
  ret void
}

define i8 @reloads() {
  %slot = alloca i8
  %other = call ptr @hand_back(ptr %slot)
  store i8 1, ptr %slot
  store i8 2, ptr %other
  %r = load i8, ptr %slot
  ret i8 %r
}

define i8 @forwards() {
  %slot = alloca i8
  %other = call ptr @hand_back(ptr %slot)
  store i8 1, ptr %slot
  store i8 2, ptr %other
  ret i8 1
}
