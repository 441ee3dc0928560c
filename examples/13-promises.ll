; Lesson 13. What happens when an attribute is false?
;
; Each callee ignores its argument, and each is given null.

define i8 @nonnull(ptr nonnull %p) {
  ret i8 1
}

define i8 @noundef(ptr noundef %p) {
  ret i8 1
}

define i8 @both(ptr nonnull noundef %p) {
  ret i8 1
}

; Predict: which calls are UB?

; $ mayhap outcomes examples/13-promises.ll --function nonnull --arg null
; @nonnull can do exactly this:
;   return i8 1
; $ mayhap outcomes examples/13-promises.ll --function noundef --arg null
; @noundef can do exactly this:
;   return i8 1
; $ mayhap outcomes examples/13-promises.ll --function both --arg null
; @both can do exactly this:
;   ub: noundef
;       at examples/13-promises.ll:13 in @both: define i8 @both(ptr nonnull noundef %p)
; For more on this rule: mayhap explain noundef

; Only the last. `nonnull` is like `nsw`: when it is false, the value becomes poison.
; `noundef` is the fuse that turns poison into UB.
;
; So an optimizer that moves a call to where its guard no longer holds may keep
; `nonnull`, `range` and `align`, and has to drop `noundef`.
;
; Rules: value-attributes, noundef, nonnull=ub.
