// SPDX-License-Identifier: GPL-2.0-only
// An async fn, whose body is a closure, and two functions that rustc -O folds.
use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};

extern "C" {
    fn mark(label: i32);
}

// std::hint has one only since Rust 1.66.
fn black_box<T>(value: T) -> T {
    let copy = unsafe { std::ptr::read_volatile(&value) };
    std::mem::forget(value);
    copy
}

struct Idle;

impl Wake for Idle {
    fn wake(self: Arc<Self>) {}
}

#[inline(never)]
async fn serve() {
    unsafe { mark(b'b' as i32) };
    black_box(0);
}

#[inline(never)]
#[no_mangle]
pub fn first(label: u8) {
    unsafe { mark(label as i32) };
    black_box(1);
}

#[inline(never)]
#[no_mangle]
pub fn second(label: u8) {
    unsafe { mark(label as i32) };
    black_box(1);
}

fn main() {
    let waker = Waker::from(Arc::new(Idle));
    let mut future: Pin<Box<dyn Future<Output = ()>>> = black_box(Box::pin(serve()));
    let _ = future.as_mut().poll(&mut Context::from_waker(&waker));

    first(black_box(b'c'));
    second(black_box(b'd'));
}
