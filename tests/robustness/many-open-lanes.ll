; Describing this result lane by lane takes far longer than the timeout.
define [20000 x i32] @main() {
  %all = freeze [20000 x i32] undef
  ret [20000 x i32] %all
}
