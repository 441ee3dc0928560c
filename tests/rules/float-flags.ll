; why: nnan and ninf cover operands and results, and a conversion to an integer must fit. As i16, 15360 is 1.0.

; check: outcomes --function nnan --arg 0xH7E00 --arg 1.0 => i16 poison
; check: outcomes --function nnan --arg 0xH7C00 --arg 0xH7C00 => i16 poison
; check: outcomes --function nnan --arg 0xH7C00 --arg 1.0 => i16 31744
define i16 @nnan(half %a, half %b) {
  %result = fsub nnan half %a, %b
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function ninf --arg 1.0 --arg 0xH7C00 => i16 poison
; check: outcomes --function ninf --arg 1.0 --arg 0.0 => i16 poison
; check: outcomes --function ninf --arg 1.0 --arg 1.0 => i16 15360
define i16 @ninf(half %a, half %b) {
  %result = fdiv ninf half %a, %b
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function nsz --arg 1.0 --arg 1.0 => i16 0 | i16 -32768
; check: outcomes --function nsz --arg 2.0 --arg 1.0 => i16 15360
define i16 @nsz(half %a, half %b) {
  %result = fsub nsz half %a, %b
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function fneg --arg 0xH7E00 => i16 poison
; check: outcomes --function fneg --arg 0xH7C00 => i16 -1024
define i16 @fneg(half %a) {
  %result = fneg nnan half %a
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function select --arg 0xH7E00 => i16 poison
; check: outcomes --function select --arg 1.0 => i16 15360
define i16 @select(half %a) {
  %result = select nnan i1 true, half %a, half 0xH7E00
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function call --arg 1.0 --arg 0xH7C00 => i16 poison
; check: outcomes --function call --arg 1.0 --arg 0xH7E00 => i16 15360
define i16 @call(half %a, half %b) {
  %result = call ninf half @llvm.minnum.f16(half %a, half %b)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function fptrunc --arg 65520.0 => i16 poison
; check: outcomes --function fptrunc --arg 65519.0 => i16 31743
define i16 @fptrunc(float %a) {
  %result = fptrunc ninf float %a to half
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function fcmp --arg 0xH7E00 --arg 1.0 => i1 poison
; check: outcomes --function fcmp --arg 0.0 --arg 1.0 => i1 true
define i1 @fcmp(half %a, half %b) {
  %r = fcmp nnan ult half %a, %b
  ret i1 %r
}

; check: outcomes --function fptosi --arg 128.0 => i8 poison
; check: outcomes --function fptosi --arg 127.5 => i8 127
; check: outcomes --function fptosi --arg -129.0 => i8 poison
; check: outcomes --function fptosi --arg -128.5 => i8 -128
; check: outcomes --function fptosi --arg 0xH7E00 => i8 poison
define i8 @fptosi(half %a) {
  %r = fptosi half %a to i8
  ret i8 %r
}

; check: outcomes --function fptoui --arg 256.0 => i8 poison
; check: outcomes --function fptoui --arg 255.5 => i8 -1
; check: outcomes --function fptoui --arg -1.0 => i8 poison
; check: outcomes --function fptoui --arg -0.5 => i8 0
define i8 @fptoui(half %a) {
  %r = fptoui half %a to i8
  ret i8 %r
}

; check: outcomes --function fptosi_sat --arg 128.0 => i8 127
; check: outcomes --function fptosi_sat --arg 0xH7E00 => i8 0
define i8 @fptosi_sat(half %a) {
  %r = call i8 @llvm.fptosi.sat.i8.f16(half %a)
  ret i8 %r
}

; check: outcomes --function uitofp --arg -1 => i16 poison
; check: outcomes --function uitofp --arg 1 => i16 15360
define i16 @uitofp(i8 %a) {
  %result = uitofp nneg i8 %a to half
  %r = bitcast half %result to i16
  ret i16 %r
}

define internal half @first(half %a, float %b) {
  ret half %a
}

; The flags of any call cover its arguments, in whatever format.
; check: outcomes --function call_nnan --arg 1.0 --arg 0x7FF8000000000000 => i16 poison
; check: outcomes --function call_nnan --arg 1.0 --arg 0x7FF0000000000000 => i16 15360
define i16 @call_nnan(half %a, float %b) {
  %result = call nnan half @first(half %a, float %b)
  %r = bitcast half %result to i16
  ret i16 %r
}

; check: outcomes --function call_ninf --arg 1.0 --arg 0x7FF0000000000000 => i16 poison
; check: outcomes --function call_ninf --arg 1.0 --arg 0x7FF8000000000000 => i16 15360
define i16 @call_ninf(half %a, float %b) {
  %result = call ninf half @first(half %a, float %b)
  %r = bitcast half %result to i16
  ret i16 %r
}
