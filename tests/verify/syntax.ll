@short = global [2 x i8] [i8 1] ; error syntax: not a value of type `[2 x i8]`
@inexact = global float 0x3FB999999999999A ; error syntax: not a value of type `float`
@twice = global i8 0
@twice = global i8 1 ; error syntax: defined twice

define void @f(ptr %p) {
  %a = frobnicate i8 1 ; error syntax: expected an instruction, found `frobnicate`
  %b = load i8, ptr %p, align 3 ; error syntax: power of two
  %c = add exact i8 1, 2 ; error syntax: expected a type
  %d = store i8 0, ptr %p ; error syntax: gives no value
  ret void
}

declare void @g(i8 i8) ; error syntax: expected `,` or `)`
