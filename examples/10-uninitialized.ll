; Lesson 10. Is it UB to read uninitialized memory?
;
; This is how C sets a bit-field of three bits in a fresh struct, and reads it back. It
; has to load the whole byte first.

define noundef i8 @bit_field() {
  %byte = alloca i8
  %old = load i8, ptr %byte
  %others = and i8 %old, -8
  %new = or i8 %others, 5
  store i8 %new, ptr %byte
  %again = load i8, ptr %byte
  %field = and i8 %again, 7
  ret i8 %field
}

; Predict: does it return 5? Would it, if fresh memory held poison?

; $ mayhap explain examples/10-uninitialized.ll
;    6  enter @bit_field
;    7  %byte = alloca i8            ptr to %byte
;    8  %old = load i8, ptr %byte    i8 undef
;    9  %others = and i8 %old, -8    i8 0b????_?000 (undef)
;   10  %new = or i8 %others, 5      i8 0b????_?101 (undef)
;   11  store i8 %new, ptr %byte     %byte holds [?????101]
;   12  %again = load i8, ptr %byte  i8 0b????_?101 (undef)
;   13  %field = and i8 %again, 7    i8 5
;   14  ret i8 %field                return i8 5
;
; Outcome: return i8 5
; $ mayhap outcomes examples/10-uninitialized.ll --set uninitialized=poison
; @bit_field can do exactly this:
;   ub: noundef
;       at examples/10-uninitialized.ll:14 in @bit_field: ret i8 %field
; For more on this rule: mayhap explain noundef

; Fresh memory is undef, and undef works bit by bit, so the field is well defined among
; neighbours that are not. Poison covers a whole value, and no mask gets rid of it. That
; is one reason why undef has been hard to remove from LLVM.
;
; Rules: uninitialized, bytes, uninitialized=poison.
