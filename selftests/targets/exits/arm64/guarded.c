// SPDX-License-Identifier: GPL-2.0-only
/* A library whose pages are guarded by BTI. */
int call_back(int (*callback)(int which), int which);

int call_back(int (*callback)(int which), int which)
{
	return callback(which) + 1;
}
