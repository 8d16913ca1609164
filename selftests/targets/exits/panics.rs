// SPDX-License-Identifier: GPL-2.0-only
//! A panic through gated(), one that is caught inside it, and a plain return.
use std::panic;

extern "C" {
    fn mark(label: u8);
}

struct Marker(u8);

impl Drop for Marker {
    fn drop(&mut self) {
        unsafe { mark(self.0) };
        println!("dropped {}", self.0 as char);
    }
}

#[inline(never)]
fn fail() {
    let _inside = Marker(b'b');
    panic!("on purpose");
}

#[inline(never)]
fn gated(round: usize) {
    let _inside = Marker(b'b');
    match round {
        0 => fail(),
        1 => drop(panic::catch_unwind(fail)),
        _ => (),
    }
}

fn main() {
    panic::set_hook(Box::new(|_| ()));
    for round in 0..3 {
        let result = panic::catch_unwind(|| {
            let _outside = Marker(b'a');
            gated(round);
        });
        println!("round {} panicked: {}", round, result.is_err());
    }
}
