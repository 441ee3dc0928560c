; why: The copy for `byval` is memory of the argument, so unknown code sees only what it may read through that.

declare void @plain(ptr byval([2 x i8]))

; check: compare --function src_plain => counterexample
define void @src_plain() {
  %p = alloca [2 x i8]
  store i8 1, ptr %p
  call void @plain(ptr byval([2 x i8]) %p)
  ret void
}

define void @tgt_plain() {
  %p = alloca [2 x i8]
  call void @plain(ptr byval([2 x i8]) %p)
  ret void
}

declare void @reads(ptr byval([2 x i8])) memory(argmem: read)

; check: compare --function src_reads => counterexample
define void @src_reads() {
  %p = alloca [2 x i8]
  store i8 1, ptr %p
  call void @reads(ptr byval([2 x i8]) %p)
  ret void
}

define void @tgt_reads() {
  %p = alloca [2 x i8]
  call void @reads(ptr byval([2 x i8]) %p)
  ret void
}

declare void @writes(ptr byval([2 x i8])) memory(argmem: write)

; check: compare --function src_writes => refines
define void @src_writes() {
  %p = alloca [2 x i8]
  store i8 1, ptr %p
  call void @writes(ptr byval([2 x i8]) %p)
  ret void
}

define void @tgt_writes() {
  %p = alloca [2 x i8]
  call void @writes(ptr byval([2 x i8]) %p)
  ret void
}

declare void @write_only(ptr byval([2 x i8]) writeonly)

; check: compare --function src_write_only => refines
define void @src_write_only() {
  %p = alloca [2 x i8]
  store i8 1, ptr %p
  call void @write_only(ptr byval([2 x i8]) %p)
  ret void
}

define void @tgt_write_only() {
  %p = alloca [2 x i8]
  call void @write_only(ptr byval([2 x i8]) %p)
  ret void
}

declare void @fills_first(ptr byval([2 x i8]) initializes((0, 1)))

; check: compare --function src_fills_first => refines
define void @src_fills_first() {
  %p = alloca [2 x i8]
  store i8 1, ptr %p
  call void @fills_first(ptr byval([2 x i8]) %p)
  ret void
}

define void @tgt_fills_first() {
  %p = alloca [2 x i8]
  call void @fills_first(ptr byval([2 x i8]) %p)
  ret void
}

declare void @fills_second(ptr byval([2 x i8]) initializes((1, 2)))

; check: compare --function src_fills_second => counterexample
define void @src_fills_second() {
  %p = alloca [2 x i8]
  store i8 1, ptr %p
  call void @fills_second(ptr byval([2 x i8]) %p)
  ret void
}

define void @tgt_fills_second() {
  %p = alloca [2 x i8]
  call void @fills_second(ptr byval([2 x i8]) %p)
  ret void
}
