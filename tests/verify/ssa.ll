declare i8 @may_throw()
declare void @header(i8 %x, i8 %x) ; error ssa: `%x` is defined twice
declare i32 @personality(...)

define i8 @names(i8 %x, i8 %x) { ; error ssa: `%x` is defined twice
entry:
  %y = add i8 %x, 1
  %y = add i8 %y, 2 ; error ssa: `%y` is defined twice
  %entry = add i8 %y, 3 ; error ssa: `%entry` is defined twice
  ret i8 %z ; error ssa: `%z` is not defined
}

define i8 @dominance(i1 %c) {
  %early = add i8 %late, 1 ; error ssa: does not dominate
  %late = add i8 %late, 1 ; error ssa: does not dominate
  br i1 %c, label %then, label %join
then:
  %some = add i8 %late, 1
  br label %join
join:
  ret i8 %some ; error ssa: does not dominate
dead:
  %anything = add i8 %anything, %some
  ret i8 %anything
}

define void @phis(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 0, label %join
                              i8 1, label %other ]
other:
  %y = add i8 %x, 1
  br label %join
join:
  %good = phi i8 [ 0, %entry ], [ %y, %other ], [ 0, %entry ]
  %once = phi i8 [ 0, %entry ], [ %y, %other ] ; error ssa: one entry for each edge
  %torn = phi i8 [ 0, %entry ], [ 1, %entry ], [ %y, %other ] ; error ssa: two different values
  %short = phi i8 [ 0, %entry ], [ 0, %entry ] ; error ssa: no entry for `%other`
  %long = phi i8 [ 0, %entry ], [ 0, %entry ], [ 0, %other ], [ 0, %gone ] ; error ssa: `%gone`, which does not branch
  %wrong = phi i8 [ %y, %entry ], [ 0, %other ], [ %y, %entry ] ; error ssa: does not dominate
  %z = add i8 %x, 1
  %after = phi i8 [ 0, %entry ], [ 0, %entry ], [ 0, %other ] ; error ssa: must come before
  ret void
}

define i8 @invoked(i1 %c) personality ptr @personality {
entry:
  br i1 %c, label %call, label %join
call:
  %x = invoke i8 @may_throw() to label %join unwind label %pad
join:
  %y = phi i8 [ 0, %entry ], [ %x, %call ]
  ret i8 %x ; error ssa: does not dominate
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret i8 %x ; error ssa: does not dominate
}
