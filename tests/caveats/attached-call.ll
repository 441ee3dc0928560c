; The bundle stands for the call that AFTER spells out.
; check: compare --max-inputs 300 => inconclusive
declare ptr @make()
declare ptr @objc_retainAutoreleasedReturnValue(ptr)

define void @src() {
  call ptr @make() [ "clang.arc.attachedcall"(ptr @objc_retainAutoreleasedReturnValue) ]
  ret void
}

define void @tgt() {
  %p = call ptr @make()
  call ptr @objc_retainAutoreleasedReturnValue(ptr %p)
  ret void
}
