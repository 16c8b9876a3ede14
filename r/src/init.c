/* The routines that R can call. All but two small ones are behind one function of the crate perfecta-r. */

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>
#include <R_ext/Visibility.h>

SEXP savvy_call__ffi(SEXP operation, SEXP fields, SEXP visit);

/* R must not jump over Rust's frames, so savvy returns a failure with the lowest bit of the pointer set. It is a
   message, or a jump that R had begun. */
static SEXP call(SEXP operation, SEXP fields, SEXP visit) {
    uintptr_t bits = (uintptr_t) savvy_call__ffi(operation, fields, visit);
    SEXP result = (SEXP) (bits & ~(uintptr_t) 1);
    if (bits & 1) {
        if (TYPEOF(result) == CHARSXP) Rf_errorcall(R_NilValue, "%s", CHAR(result));
        R_ContinueUnwind(result);
    }
    return result;
}

/* A pointer that has been saved and read again is null. */
static SEXP is_live(SEXP pointer) {
    return Rf_ScalarLogical(TYPEOF(pointer) == EXTPTRSXP && R_ExternalPtrAddr(pointer) != NULL);
}

static SEXP check_interrupt(void) {
    R_CheckUserInterrupt();
    return R_NilValue;
}

static const R_CallMethodDef routines[] = {
    {"call", (DL_FUNC) &call, 3},
    {"is_live", (DL_FUNC) &is_live, 1},
    {"check_interrupt", (DL_FUNC) &check_interrupt, 0},
    {NULL, NULL, 0}
};

void attribute_visible R_init_perfecta(DllInfo *library) {
    R_registerRoutines(library, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    R_forceSymbols(library, TRUE);
}
