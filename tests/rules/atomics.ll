; why: on one thread an atomic operation is a load and a store, and only a weak cmpxchg has a choice.

@word = global i32 5
@real = global float 1.5
@fixed = constant i32 5

; check: outcomes --function strong --arg 5 => i32 9
; check: outcomes --function strong --arg 6 => i32 5
; check: outcomes --function strong --arg poison => ub(branch-on-undefined)
define i32 @strong(i32 %expected) {
  %pair = cmpxchg ptr @word, i32 %expected, i32 9 seq_cst seq_cst
  fence seq_cst
  %r = load atomic i32, ptr @word acquire, align 4
  ret i32 %r
}

; check: outcomes --function weak --arg 5 => i1 false | i1 true
; check: outcomes --function weak --arg 6 => i1 false
define i1 @weak(i32 %expected) {
  %pair = cmpxchg weak ptr @word, i32 %expected, i32 9 seq_cst seq_cst
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}

; check: outcomes --function update --arg false --arg 2 => i32 7
; check: outcomes --function update --arg false --arg poison => i32 poison
; check: outcomes --function update --arg true --arg 0 => ub(write-to-constant)
define i32 @update(i1 %constant, i32 %amount) {
  %at = select i1 %constant, ptr @fixed, ptr @word
  %old = atomicrmw add ptr %at, i32 %amount monotonic
  %r = load i32, ptr %at
  ret i32 %r
}

; check: outcomes --function update_float => i32 4
define i32 @update_float() {
  %old = atomicrmw fadd ptr @real, float 2.5 monotonic
  %new = load float, ptr @real
  %r = fptosi float %new to i32
  ret i32 %r
}
