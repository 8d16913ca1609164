// SPDX-License-Identifier: GPL-2.0-only
// Built with each of Rust's manglings. It marks 'a' between the calls.
extern "C" {
    #[link_name = "mark"]
    fn c_mark(label: i32);
}

fn mark(label: char) {
    unsafe { c_mark(label as i32) }
}

#[inline(never)]
fn run() {
    mark('b')
}

#[inline(never)]
fn run_more() {
    mark('c')
}

mod shapes {
    pub struct Square;

    pub trait Draw {
        fn draw(&self);
    }

    impl Square {
        #[inline(never)]
        pub fn grow(&self) {
            super::mark('d')
        }
    }

    impl Draw for Square {
        #[inline(never)]
        fn draw(&self) {
            super::mark('e')
        }
    }
}

#[inline(never)]
fn generic<T>() {
    for _ in 0..std::mem::size_of::<T>() {
        mark('f')
    }
}

fn main() {
    use shapes::Draw;

    run();
    mark('a');
    run_more();
    mark('a');
    shapes::Square.grow();
    mark('a');
    shapes::Square.draw();
    mark('a');
    generic::<u8>();
    generic::<u16>();
    mark('a');
}
