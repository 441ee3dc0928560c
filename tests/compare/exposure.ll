; `ptrtoaddr` exposes nothing, so it can stand for `ptrtoint` only where no pointer is made of the address.
; check: compare --src-fn exposes --tgt-fn hides --max-inputs 300 => inconclusive
; check: compare --src-fn hides --tgt-fn exposes => refines
; check: compare --src-fn exposes_and_loads --tgt-fn hides_and_loads --max-inputs 300 => inconclusive
; check: compare --src-fn exposes_and_measures --tgt-fn hides_and_measures => refines
define i64 @exposes(ptr %p) {
  %address = ptrtoint ptr %p to i64
  ret i64 %address
}

define i8 @exposes_and_loads(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %again = inttoptr i64 %address to ptr
  %byte = load i8, ptr %again
  ret i8 %byte
}

define i64 @exposes_and_measures(ptr %p, ptr %q) {
  %from = ptrtoint ptr %p to i64
  %to = ptrtoint ptr %q to i64
  %gap = sub i64 %to, %from
  ret i64 %gap
}

define i64 @hides(ptr %p) {
  %address = ptrtoaddr ptr %p to i64
  ret i64 %address
}

define i8 @hides_and_loads(ptr %p) {
  %address = ptrtoaddr ptr %p to i64
  %again = inttoptr i64 %address to ptr
  %byte = load i8, ptr %again
  ret i8 %byte
}

define i64 @hides_and_measures(ptr %p, ptr %q) {
  %from = ptrtoaddr ptr %p to i64
  %to = ptrtoaddr ptr %q to i64
  %gap = sub i64 %to, %from
  ret i64 %gap
}
