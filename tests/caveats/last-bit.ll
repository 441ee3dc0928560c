; Whether the sine is below that constant rests on its last bits, and AFTER branches on that.
; check: compare => inconclusive
define i1 @src() {
  ret i1 true
}
define i1 @tgt() {
  %s = call double @llvm.sin(double 1.0)
  %c = fcmp olt double %s, 0x3FEAED548F090CEE
  br i1 %c, label %below, label %other
below:
  ret i1 true
other:
  ret i1 false
}
