; A pointer in the input may lead to the constant, which has lost its alignment.
; check: compare --max-inputs 300 --function f --optimizer "sed 's/align 8/align 1/'" => tested
@c = internal constant i8 1, align 8

define ptr @f() {
  ret ptr @c
}
