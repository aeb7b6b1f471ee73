// All of the library but <sinter/app.hpp>. Each header says what is collective, who owns what, and its arrays' shapes.
#pragma once

#include <sinter/context.hpp>
#include <sinter/data.hpp>
#include <sinter/eigenproblem.hpp>
#include <sinter/equilibrium.hpp>
#include <sinter/error.hpp>
#include <sinter/form.hpp>
#include <sinter/formula.hpp>
#include <sinter/handle.hpp>
#include <sinter/input.hpp>
#include <sinter/mesh.hpp>
#include <sinter/output.hpp>
#include <sinter/particles.hpp>
#include <sinter/physics.hpp>
#include <sinter/plasma.hpp>
#include <sinter/sample.hpp>
#include <sinter/space.hpp>
#include <sinter/survey.hpp>
#include <sinter/tape.hpp>
#include <sinter/voxels.hpp>
