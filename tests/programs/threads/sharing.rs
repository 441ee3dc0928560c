//! Channels, `Arc`, locks and scoped threads. With `--cfg broken`, a count of references releases nothing.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering, fence};
use std::sync::{Arc, Barrier, Condvar, Mutex, OnceLock, RwLock, mpsc};
use std::thread;

const LET_GO: Ordering = if cfg!(broken) { Ordering::Relaxed } else { Ordering::Release };

struct Counted(*mut (AtomicUsize, u64));

unsafe impl Send for Counted {}

impl Counted {
    /// The last of the owners frees it.
    fn take(self) -> u64 {
        unsafe {
            let value = (*self.0).1;
            if (*self.0).0.fetch_sub(1, LET_GO) == 1 {
                fence(Ordering::Acquire);
                drop(Box::from_raw(self.0));
            }
            value
        }
    }
}

thread_local!(static OWN: Cell<u64> = const { Cell::new(1) });
static NAME: OnceLock<String> = OnceLock::new();

fn main() {
    let (sender, receiver) = mpsc::channel();
    let (total, counted) = (Arc::new(Mutex::new(0)), Box::into_raw(Box::new((AtomicUsize::new(2), 100))));
    let workers = [1, 2].map(|index| {
        let (sender, total, counted) = (sender.clone(), total.clone(), Counted(counted));
        thread::spawn(move || {
            OWN.set(OWN.get() + index);
            sender.send(OWN.get()).unwrap();
            *total.lock().unwrap() += NAME.get_or_init(|| "four".into()).len();
            counted.take()
        })
    });
    drop(sender);
    let received: u64 = receiver.iter().sum();
    let returned: u64 = workers.into_iter().map(|worker| worker.join().unwrap()).sum();
    println!("{received} {returned} {}", total.lock().unwrap());

    let (is_ready, changed, table, barrier) = (Mutex::new(false), Condvar::new(), RwLock::new(vec![1]), Barrier::new(2));
    thread::scope(|scope| {
        scope.spawn(|| {
            table.write().unwrap().push(2);
            *is_ready.lock().unwrap() = true;
            changed.notify_one();
            barrier.wait();
        });
        drop(changed.wait_while(is_ready.lock().unwrap(), |is_ready| !*is_ready));
        println!("{:?}", table.read().unwrap());
        barrier.wait();
    });
}
