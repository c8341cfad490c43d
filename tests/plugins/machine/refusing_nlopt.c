// NLopt's answer when an algorithm was left out of its build: NLOPT_INVALID_ARGS.
int nlopt_optimize(void* optimiser, const double* x, const double* value) { return -2; }
