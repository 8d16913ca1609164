// SPDX-License-Identifier: GPL-2.0-only
// The compiler moves a coroutine's body, and a lambda's, to symbols of their own.
#include <coroutine>

extern "C" {
#include "mark.h"
}

struct Task {
	struct promise_type {
		Task get_return_object()
		{
			return { std::coroutine_handle<promise_type>::from_promise(*this) };
		}
		std::suspend_always initial_suspend()
		{
			return {};
		}
		std::suspend_never final_suspend() noexcept
		{
			return {};
		}
		void return_void()
		{
		}
		void unhandled_exception()
		{
		}
	};
	std::coroutine_handle<> handle;
};

Task serve(int label)
{
	mark(label);
	co_return;
}

__attribute__((always_inline)) static inline void melted()
{
	[] { mark('c'); }();
}

int main()
{
	Task task = serve('b');

	mark('a');
	task.handle.resume();
	melted();
}
