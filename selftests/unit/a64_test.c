// SPDX-License-Identifier: GPL-2.0-only
/* Our masks for A64 against objdump, over real libraries and random words. It runs on any machine. */
#include <regex.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-suspicious-include): only the library for arm64 has it */
#include "arch/arm64/a64.c"
#include "tap.h"

#define OBJDUMP "aarch64-linux-gnu-objdump"
#define NR_RANDOM_WORDS 200000
#define MAX_REPORTS 10

struct line {
	uint64_t address;
	uint32_t word;
	char mnemonic[32], operands[160];
};

/* The first that matches a mnemonic describes it. */
static const struct family {
	const char *pattern;
	enum flow flow;
	/* How many of its first operands it writes, if they are general registers. */
	int nr_written;
} families[] = {
	{ "^(bl|blr|blra[ab]z?)$", FLOW_CALL, 0 },
	{ "^(b|br|bra[ab]z?)$", FLOW_JUMP, 0 },
	{ "^(bc?\\..*|[ct]bn?z|cb[bh]?(g[te]|l[teos]|h[is]|eq|ne))$", FLOW_BRANCH, 0 },
	{ "^ret", FLOW_RETURN, 0 },
	{ "^(udf|brk|hlt|hvc|smc|dcps.|eret.*|drps|tcancel)$", FLOW_STOP, 0 },
	{ "^stl?x[rp]", FLOW_ON, 1 },
	{ "^(ld(n?p|psw|a?xp)|casp.*)$", FLOW_ON, 2 },
	{ "^(st.*|c?cm[pn]p?|tst|rmif|setf.*|cterm.*|wf[ei]t)$", FLOW_ON, 0 },
	{ "", FLOW_ON, 1 },
};

static regex_t patterns[ARRAY_SIZE(families)];
/* Those that write other operands than their first, and those that we take to write all. */
static regex_t atomic, vague;

static bool matches(const regex_t *pattern, const struct line *line)
{
	return !regexec(pattern, line->mnemonic, 0, NULL, 0);
}

/* The bit of the general register at the start of @text, or 0. */
static uint32_t register_at(const char *text)
{
	text += strspn(text, " [");
	if (!strncmp(text, "sp", 2) || !strncmp(text, "wsp", 3))
		return 1U << A64_SP;
	if ((*text != 'x' && *text != 'w') || text[1] < '0' || text[1] > '9')
		return 0;
	return 1U << strtol(text + 1, NULL, 10);
}

static uint32_t operand_register(const struct line *line, int index)
{
	const char *text = line->operands;

	for (; index && text; index--)
		text = strchr(text + 1, ',');
	return text ? register_at(text + (*text == ',')) : 0;
}

static uint32_t written_by(const struct line *line, const struct family *family)
{
	const char *address = strrchr(line->operands, '[');
	uint32_t written = family->flow == FLOW_CALL ? 1U << A64_LR : 0;

	if (matches(&atomic, line))
		return operand_register(line, 1);
	for (int i = 0; i < family->nr_written; i++)
		written |= operand_register(line, i);
	/* A base that moves. A row of SME's matrix is in brackets too, with a w register. */
	if (address && address[1] != 'w' && !strstr(address, "#0") &&
	    (strstr(address, "]!") || strstr(address, "], ")))
		written |= register_at(address);
	return written;
}

/* objdump shows it as the last operand, before any name or comment. */
static uint64_t address_shown(const struct line *line)
{
	const char *text = line->operands, *end = text + strcspn(text, "</");

	while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	while (end > text && end[-1] != ' ')
		end--;
	return strtoull(end, NULL, 16);
}

static const char *disagreement(const struct line *line)
{
	uint64_t named = a64_target(line->word, line->address)
				 ?: a64_relative_address(line->word, line->address);
	const char *offset = strstr(line->operands, ", #");
	const struct family *family = families;
	struct a64_access access;

	while (!matches(&patterns[family - families], line))
		family++;
	if (a64_flow(line->word) != family->flow)
		return "flow";
	if (named && named != address_shown(line))
		return "address";
	if (a64_access(line->word, &access) && strncmp(line->mnemonic, "prf", 3) != 0 &&
	    (access.offset ?: access.writeback) != (offset ? strtol(offset + 3, NULL, 0) : 0))
		return "offset";
	if (a64_is_hint(line->word) || a64_is_svc(line->word) || matches(&vague, line))
		return NULL;
	return a64_written(line->word) == written_by(line, family) ? NULL : "registers";
}

/* Returns how many instructions were compared. */
static size_t compare(const char *options, const char *file)
{
	char *command __free = xformat(OBJDUMP " %s %s", options, file), text[512];
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *listing = popen(command, "re");
	size_t count = 0, wrong = 0;

	while (listing && fgets(text, sizeof(text), listing)) {
		struct line line = {};
		const char *what;

		/* NOLINTNEXTLINE(cert-err34-c) */
		if (sscanf(text, " %lx: %x %31s %159[^\n]", &line.address, &line.word,
			   line.mnemonic, line.operands) < 3 ||
		    line.mnemonic[0] == '.')
			continue;
		count++;
		what = disagreement(&line);
		if (what && wrong++ < MAX_REPORTS)
			printf("# wrong %s: %s", what, text);
	}
	CHECK(listing && !pclose(listing));
	CHECK(!wrong);
	return count;
}

/* Debian's cross compiler has its libraries in a folder of its own. */
static void real_libraries(void)
{
	const char *folder = access("/usr/aarch64-linux-gnu/lib/libc.so.6", R_OK)
				     ? "/usr/lib/aarch64-linux-gnu"
				     : "/usr/aarch64-linux-gnu/lib";
	char *files __free = xformat("%s/libc.so.6 %s/libgcc_s.so.1", folder, folder);

	CHECK(compare("-d", files) > 200000);
}

static void random_words(void)
{
	char path[] = "/tmp/a64_test.XXXXXX";
	FILE *file = fdopen(mkstemp(path), "w");

	if (!CHECK(file))
		return;
	for (int i = 0; i < NR_RANDOM_WORDS; i++) {
		uint32_t word = seeded_random() << 16 ^ seeded_random();

		/* Chance would hardly ever give these. */
		if (i % 64 == 0)
			word = 0xd61f0000 | (word & 0x01e00fff) | (i % 128 ? 0x3ff : 0);
		fwrite(&word, sizeof(word), 1, file);
	}
	CHECK(!fclose(file));
	CHECK(compare("-D -b binary -m aarch64", path) > NR_RANDOM_WORDS / 4);
	unlink(path);
}

int main(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		regcomp(&patterns[i], families[i].pattern, REG_EXTENDED | REG_NOSUB);
	regcomp(&atomic, "^(swp|ld(add|clr|eor|set|[su]m(ax|in)))", REG_EXTENDED | REG_NOSUB);
	regcomp(&vague, "^(cpy|set[gpme]|(ld|st)64b|stz?gm|rprfm)", REG_EXTENDED | REG_NOSUB);
	RUN(real_libraries);
	RUN(random_words);
	return tap_done();
}
