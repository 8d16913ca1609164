/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a symbol is one that a typed name means. */
#ifndef PERFGATE_SYMBOLS_SPELLING_H
#define PERFGATE_SYMBOLS_SPELLING_H

#include <stdbool.h>

#include "util/text.h"

/* In the symbol that gcc gives to the body of a parallel region. */
#define OPENMP_REGION "._omp_fn."

/* A typed name, prepared for comparing with many symbols. */
struct spelling {
	/* Without its version and its spaces. */
	char *name;
	/* What followed @ or @@, or NULL. */
	const char *version;
	/* A word that the mangled form must hold. Most symbols lack it, and are never demangled. */
	char *clue;
	bool glob;
};

/* With @glob false, "operator*" and "f(char *)" mean themselves. */
void spelling_init(struct spelling *spelling, const char *typed, bool glob);
void spelling_free(struct spelling *spelling);
bool spelling_could_be_glob(const char *typed);

/* @symbol may be mangled, a compiler's clone, or end in @VERSION. Versions are not compared. */
bool spelling_matches(const struct spelling *spelling, const char *symbol);
/* For a name as the source has it, with its namespaces. */
bool spelling_matches_demangled(const struct spelling *spelling, const char *name);

/* As an external or contained procedure of Fortran, whose symbols look like those of C. */
bool spelling_matches_fortran(const struct spelling *spelling, const char *symbol);
/*
 * Is @symbol a Rust closure or async body, or an OpenMP region, of a function that matches? With
 * @lambdas, C++'s lambdas and Go's function literals count too.
 */
bool spelling_encloses(const struct spelling *spelling, const char *symbol, bool lambdas);

/* By C++, Rust or a Fortran module. */
bool spelling_is_mangled(const char *symbol);
/* Is @symbol a part that the compiler split from a function, such as f.cold? */
bool spelling_is_part(const char *symbol);
/* Is @symbol a part of the function that @other is, or is a part of? */
bool spelling_is_part_beside(const char *symbol, const char *other);
/* The same, for a function that matches. */
bool spelling_matches_part(const struct spelling *spelling, const char *symbol);

/* @symbol as people would write it; to be freed. */
char *spelling_readable(const char *symbol);
/* The same, with its template arguments and parameters. */
char *spelling_signature(const char *symbol);
/* The name alone, out of a declaration or a line that another tool has printed; to be freed. */
char *spelling_bare(const char *typed);
/* Offer @symbol as people would write it. */
void spelling_suggest(struct suggestion *suggestion, const char *symbol);

#endif
