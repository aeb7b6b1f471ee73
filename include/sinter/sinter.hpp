// All of the library. Sinter's apps also use <sinter/app.hpp>.
#pragma once

#include <sinter/context.hpp>
#include <sinter/error.hpp>
#include <sinter/form.hpp>
#include <sinter/formula.hpp>
#include <sinter/handle.hpp>
#include <sinter/mesh.hpp>
#include <sinter/output.hpp>
#include <sinter/particles.hpp>
#include <sinter/physics.hpp>
#include <sinter/sample.hpp>
#include <sinter/space.hpp>
