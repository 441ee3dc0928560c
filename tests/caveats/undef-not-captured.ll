; An undef argument has no object whose capture could be seen.
; check: compare --max-inputs 300 --no-prove => no-alarm
define ptr @src(ptr captures(none) %p) {
  ret ptr %p
}

define ptr @tgt(ptr captures(none) %p) {
  ret ptr poison
}
