#include "apps/cli/program.h"

int main(int argc, char** argv) { return hypercircle::run_program({argv + 1, argv + argc}); }
