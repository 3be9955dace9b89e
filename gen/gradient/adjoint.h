/* The gradient that has reached a node, as a sum of terms that are not yet multiplied out. So the
 * constants of a term fold into one, what is constant in a row is computed once for it and leaves
 * the row's sums, and a branch is masked only after its own derivative has been applied. */
#ifndef GEN_GRADIENT_ADJOINT_H
#define GEN_GRADIENT_ADJOINT_H

#include "gradient/algebra.h"

/* A term is exactly 0, whatever its factors are, unless the condition is as `holds` says. */
typedef struct {
    int condition;
    bool holds;
    int witness; /* a node that is 0 by itself where the guard fails, or NO_NODE */
} Guard;

typedef LIST(Guard) Guards;

/* coefficient * scale * part. A missing factor is NO_NODE. */
typedef struct {
    double coefficient;
    int scale; /* does not vary along the row */
    int part;  /* does */
    Guards guards;
} Term;

/* With no terms it is 0. No function changes one that it is given. */
typedef LIST(Term) Adjoint;

Adjoint adjoint_of(const Algebra *algebra, int node);
Adjoint adjoint_plus(Algebra *algebra, Adjoint a, Adjoint b);
Adjoint adjoint_scaled(Algebra *algebra, Adjoint adjoint, double factor);
Adjoint adjoint_times(Algebra *algebra, Adjoint adjoint, int factor);
Adjoint adjoint_over(Algebra *algebra, Adjoint adjoint, int divisor);
Adjoint adjoint_if(Adjoint adjoint, int condition, bool holds);

/* For a slope that reaches 0 far out, where the next slope may be infinite: the 0 wins. */
Adjoint adjoint_times_vanishing(Algebra *algebra, Adjoint adjoint, int slope);

Adjoint adjoint_summed_along_row(Algebra *algebra, Adjoint adjoint);

/* Multiplies it out. */
int adjoint_value(Algebra *algebra, Adjoint adjoint);

#endif
