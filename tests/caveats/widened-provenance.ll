; LangRef does not settle that such a pointer can do all that the first could.
; check: compare --max-inputs 300 => tested
define ptr @src(ptr noundef %p) {
  ret ptr %p
}

define ptr @tgt(ptr noundef %p) {
  %i = ptrtoint ptr %p to i64
  %r = inttoptr i64 %i to ptr
  ret ptr %r
}
