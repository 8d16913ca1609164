// SPDX-License-Identifier: GPL-2.0-only
int main()
{
	for (int i = 0; i < 25; i++) {
		try {
			throw i;
		} catch (int) {
			continue;
		}
	}
}
