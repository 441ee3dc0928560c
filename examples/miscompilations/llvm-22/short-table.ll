; The switch becomes a table of 15 entries in one integer, and its 16th index shifts out of range.
; RUN: opt -S -passes='simplifycfg<switch-to-lookup>' %s
target datalayout = "n64"

define i4 @f(i4 noundef %x) {
entry:
  switch i4 %x, label %join [ i4 1, label %one
                              i4 2, label %two
                              i4 3, label %three ]
one:
  br label %join
two:
  br label %join
three:
  br label %join
join:
  %r = phi i4 [ 1, %entry ], [ 0, %one ], [ 0, %two ], [ 0, %three ]
  ret i4 %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/short-table.ll --opt opt-22
; @f: counterexample: AFTER is more poisonous than BEFORE
; ...
