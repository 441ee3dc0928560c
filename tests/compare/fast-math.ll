; why: a flag that lets a value change does not let it become poison.

; check: compare --src-fn reassociates --tgt-fn promises => counterexample
; check: compare --src-fn reassociates --tgt-fn reassociated => no-alarm
define float @reassociates(float noundef %x) {
  %a = fadd reassoc nsz float %x, 1.0
  %b = fadd reassoc nsz float %a, 2.0
  ret float %b
}
define float @promises(float noundef %x) {
  %b = fadd reassoc nsz nnan float %x, 3.0
  ret float %b
}
define float @reassociated(float noundef %x) {
  %b = fadd reassoc nsz float %x, 3.0
  ret float %b
}
