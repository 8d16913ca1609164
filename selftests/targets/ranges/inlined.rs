// SPDX-License-Identifier: GPL-2.0-only
// Inlined functions. It leaves out the standard library, whose DWARF is megabytes.
#![no_std]
#![no_main]

extern "C" {
    fn mark(label: i32);
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[inline(always)]
fn step() {
    unsafe { mark('b' as i32) }
}

struct Square;

impl Square {
    #[inline(always)]
    fn grow(&self) {
        unsafe { mark('c' as i32) }
    }

    // Its code is described within the type's entry.
    #[inline(never)]
    fn draw(&self) {
        step();
        unsafe { mark('a' as i32) }
    }
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    step();
    Square.grow();
    Square.draw();
    0
}
