// SPDX-License-Identifier: GPL-2.0-only
// Each function is called once, and none calls another.
#include <string>

extern "C" {
#include "mark.h"
}

#define OUT_OF_LINE __attribute__((noipa))

namespace ns {
OUT_OF_LINE void f(int) { mark('b'); }
OUT_OF_LINE void f(int, const char *) { mark('c'); }
template <typename T> OUT_OF_LINE void f(T *) { mark('d'); }
OUT_OF_LINE void f_more(int) { mark('e'); }

// The return type gives it an ABI tag.
OUT_OF_LINE std::string tagged() { return {}; }
inline __attribute__((always_inline)) void melted() { mark('a'); }
}

namespace outer::ns {
OUT_OF_LINE void f(int) { mark('f'); }
}

namespace {
OUT_OF_LINE void hidden() {}
}

struct Shape {
	OUT_OF_LINE Shape() {}
	OUT_OF_LINE ~Shape() {}
	OUT_OF_LINE int area() const { return 1; }
	OUT_OF_LINE int operator*(int) const { return 2; }
	OUT_OF_LINE int operator*=(int) { return 3; }
	OUT_OF_LINE int operator()(int) { return 4; }
	OUT_OF_LINE int operator<(int) const { return 5; }
	OUT_OF_LINE int operator[](int) const { return 6; }
};

template <typename T> struct Box {
	static OUT_OF_LINE void put(T) {}
};

int main()
{
	Shape shape;

	ns::f(1);
	ns::f(1, "");
	ns::f<int>(nullptr);
	ns::f<long>(nullptr);
	ns::f_more(1);
	ns::melted();
	ns::tagged();
	outer::ns::f(1);
	hidden();
	Box<int>::put(1);
	Box<char>::put(1);
	return shape.area() + shape * 1 + (shape *= 1) + shape(1) + (shape < 1) + shape[1] != 21;
}
