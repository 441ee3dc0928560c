; A callee that writes nothing may still branch on its argument, so a set is not as good as each of its members.
; check: compare --src-fn frozen --tgt-fn whole --max-inputs 1 => no-proof
; check: compare --src-fn whole --tgt-fn frozen => refines
declare i8 @pure(i8) memory(none) nounwind willreturn

define i8 @frozen(i64 noundef %key) {
  %is_rare = icmp eq i64 %key, 1234567
  br i1 %is_rare, label %rare, label %usual
rare:
  %bit = and i8 undef, 1
  %one = freeze i8 %bit
  %result = call i8 @pure(i8 %one)
  ret i8 %result
usual:
  ret i8 0
}

define i8 @whole(i64 noundef %key) {
  %is_rare = icmp eq i64 %key, 1234567
  br i1 %is_rare, label %rare, label %usual
rare:
  %bit = and i8 undef, 1
  %one = freeze i8 %bit
  %result = call i8 @pure(i8 %bit)
  ret i8 %result
usual:
  ret i8 0
}
