; As an i1, true is -1, and its square of 1 does not fit. The pass says that it does.
; wrong: opt-14 correlated-propagation value
define i1 @f() {
  %product = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 true, i1 true)
  %overflows = extractvalue { i1, i1 } %product, 1
  ret i1 %overflows
}

declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)
