// The whole library.
#pragma once

#include "hypercircle/basis.h"
#include "hypercircle/catalog.h"
#include "hypercircle/check_solver.h"
#include "hypercircle/compare.h"
#include "hypercircle/dual_problem.h"
#include "hypercircle/errors.h"
#include "hypercircle/intervals.h"
#include "hypercircle/kernel.h"
#include "hypercircle/minimizer.h"
#include "hypercircle/model.h"
#include "hypercircle/queries.h"
#include "hypercircle/registry.h"
#include "hypercircle/ridge.h"
#include "hypercircle/scores.h"
#include "hypercircle/tune.h"
