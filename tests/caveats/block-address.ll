; The two sides number their blocks apart.
; check: compare --max-inputs 300 => inconclusive
define i64 @src() {
  br label %next
next:
  %r = ptrtoint ptr blockaddress(@src, %next) to i64
  ret i64 %r
}

define i64 @tgt() {
  br label %next
next:
  %r = ptrtoint ptr blockaddress(@tgt, %next) to i64
  ret i64 %r
}
