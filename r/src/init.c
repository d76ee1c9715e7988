// Registers the functions of the crate corrclust-r, under the names that savvy gives them.

#include <stdint.h>

#include <R_ext/Rdynload.h>
#include <Rinternals.h>

SEXP savvy_solve__ffi(SEXP source, SEXP keywords);
SEXP savvy_weight_attribute__ffi(SEXP is_numeric, SEXP keywords);

// R's errors and interrupts jump, which they must not do over Rust's frames. So savvy returns them with the lowest
// bit set: a message to raise, or a jump to resume.
static SEXP checked(SEXP result) {
    SEXP failure = (SEXP)((uintptr_t)result & ~(uintptr_t)1);
    if (failure == result) return result;
    if (TYPEOF(failure) != CHARSXP) R_ContinueUnwind(failure);
    Rf_errorcall(R_NilValue, "%s", Rf_translateChar(PROTECT(failure)));
}

static SEXP solve(SEXP source, SEXP keywords) {
    return checked(savvy_solve__ffi(source, keywords));
}

static SEXP weight_attribute(SEXP is_numeric, SEXP keywords) {
    return checked(savvy_weight_attribute__ffi(is_numeric, keywords));
}

static const R_CallMethodDef routines[] = {
    {"solve", (DL_FUNC)&solve, 2},
    {"weight_attribute", (DL_FUNC)&weight_attribute, 2},
    {NULL, NULL, 0},
};

void R_init_corrclust(DllInfo *library) {
    R_registerRoutines(library, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
