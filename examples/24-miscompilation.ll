; Lesson 24. Do real optimizers get this wrong?
;
; A remainder by 248 is %x itself if %x is below 248, and %x - 248 otherwise. LLVM 14 thought
; so too, and rewrote @src into @tgt. `mayhap fuzz` came upon it.

define i8 @src(i8 %x) {
  %r = urem i8 %x, -8
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %is_below = icmp ult i8 %x, -8
  %reduced = add i8 %x, 8
  %r = select i1 %is_below, i8 %x, i8 %reduced
  ret i8 %r
}

; Predict: the two agree on all 256 numbers. Is the rewrite correct?

; $ mayhap compare examples/24-miscompilation.ll --no-undef-input
; @src -> @tgt: refines: proved for every input
; $ mayhap compare examples/24-miscompilation.ll
; @src -> @tgt: counterexample: value mismatch
;
; Input:
;   %x = i8 undef
;
; BEFORE can do exactly this:
;   return i8 0..=247 (undef)
;
; AFTER can do this, which BEFORE does not allow:
;   return i8 undef
;   (a use of this result can see i8 -8)
;
; Where it begins in AFTER:
;   examples/24-miscompilation.ll:12 in @tgt: %is_below = icmp ult i8 %x, -8
;     passes on the undef of argument 1
;     %x = i8 undef
;
; To repeat it:
;   mayhap compare ...

; No. %x is used once before and three times after, so undef can pass the test as one number
; and be returned as another. Later versions freeze it first:

; $ opt-22 -S -passes=instcombine examples/miscompilations/remainder-of-undef.ll | grep freeze
;   %x.fr = freeze i8 %x
; $ mayhap compare examples/miscompilations/remainder-of-undef.ll --opt opt-22 --passes instcombine
; @f: refines: proved for every input

; The folder `miscompilations` has three more bugs of LLVM 14 and 16, and some of LLVM 22.
;
; Rules: undef, freeze.
