; Lesson 4. When does poison become undefined behavior?
;
; This function stores a sum, loads it again, compares it and branches.

define i8 @sign_of_next(i8 %x) {
  %slot = alloca i8
  %next = add nsw i8 %x, 1
  store i8 %next, ptr %slot
  %again = load i8, ptr %slot
  %negative = icmp slt i8 %again, 0
  br i1 %negative, label %minus, label %plus
minus:
  ret i8 -1
plus:
  ret i8 1
}

; Predict: with 127 for %x, which line is the first to be UB?

; $ mayhap explain examples/04-undefined-behavior.ll --arg 127
;    5  enter @sign_of_next                         %x = i8 127
;    6  %slot = alloca i8                           ptr to %slot
;    7  %next = add nsw i8 %x, 1                    i8 poison
;         poison: 127 + 1 overflows i8, and the add is `nsw`
;    8  store i8 %next, ptr %slot                   %slot holds [pp]
;    9  %again = load i8, ptr %slot                 i8 poison
;   10  %negative = icmp slt i8 %again, 0           i1 poison
;   11  br i1 %negative, label %minus, label %plus  ub: branch-on-undefined
;
; The path of the poison, from where it arose:
;    7  %next = add nsw i8 %x, 1
;    8  store i8 %next, ptr %slot
;    9  %again = load i8, ptr %slot
;   10  %negative = icmp slt i8 %again, 0
;   11  br i1 %negative, label %minus, label %plus
;
; Outcome: ub: branch-on-undefined
; For more on this rule: mayhap explain branch-on-undefined

; The branch. Poison can be computed with, stored and loaded. It becomes UB where the
; program has to act on it: as a condition, an address, a divisor, or a `noundef` value.
;
; A branch on undef is UB as well, unless every member of the set goes the same way.
;
; Add `--html lesson.html` to that command, and step through it in a browser.
;
; Rules: branch-on-undefined, undefined-address, poison-divisor, noundef.
