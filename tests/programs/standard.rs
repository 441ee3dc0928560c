use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Debug;
use std::io::{BufRead, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

#[derive(Debug, Clone, PartialEq)]
enum Expression {
    Number(f64),
    Sum(Rc<Expression>, Rc<Expression>),
    Root { of: Box<Expression> },
}

impl Expression {
    fn value(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Sum(left, right) => left.value() + right.value(),
            Self::Root { of } => of.value().sqrt(),
        }
    }
}

thread_local!(static NAME: String = "only thread".into());

fn main() -> std::io::Result<()> {
    let start = std::time::Instant::now();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    println!("{arguments:?} {:?}", std::env::var("MAYHAP_UNSET"));

    let mut counts = HashMap::new();
    for line in std::io::stdin().lock().lines() {
        for word in line?.split_whitespace() {
            *counts.entry(word.to_uppercase()).or_insert(0) += word.parse::<i64>().unwrap_or(1);
        }
    }
    println!("{:?}", counts.into_iter().collect::<BTreeMap<_, _>>());

    let two = Rc::new(Expression::Number(2.0));
    let root = Expression::Root { of: Box::new(Expression::Sum(two.clone(), Rc::new(Expression::Number(0.1)))) };
    let things: [&dyn Debug; 3] = [&root, &(u128::MAX / 7, 'é', -0.0f32), &Some(Rc::strong_count(&two))];
    println!("{things:#?} {:>10.4} {} {:#06x}", root.value(), root.value(), 255);

    let mut queue: VecDeque<u32> = (0..200u32).map(|number| number.wrapping_mul(2_654_435_761) >> 20).collect();
    queue.rotate_left(17);
    queue.make_contiguous().sort();
    static TOTAL: OnceLock<Arc<Mutex<u32>>> = OnceLock::new();
    *TOTAL.get_or_init(Arc::default).lock().unwrap() += queue.iter().step_by(9).sum::<u32>();
    NAME.with(|name| eprintln!("{name}: {TOTAL:?}"));

    std::fs::File::create("notes.txt")?.write_all(b"kept in a file")?;
    println!("{} {:?}", std::fs::read_to_string("notes.txt")?, std::fs::read("absent").map_err(|error| error.kind()));
    std::fs::remove_file("notes.txt")?;
    assert!(start.elapsed().as_secs() < 1000);
    if let Some(index) = arguments.first().and_then(|index| index.parse::<usize>().ok()) {
        println!("{}", queue[index]);
    }
    std::process::exit(7)
}
