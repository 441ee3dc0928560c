// Wrong in what a vector holds.
#[no_mangle]
pub fn f(n: u8) -> Vec<u8> { (0..n).filter(|x| x % 2 == RIGHT_OR(0, 1)).collect::<Vec<u8>>() }
