// An obstacle as the options state it.
#pragma once

#include <sinter/app.hpp>
#include <sinter/physics/contact.hpp>

namespace elasticity {

/// From the keys that begin with `start`.
sinter::physics::Obstacle read_obstacle(const sinter::Options& options, const std::string& start,
                                        const std::string& group);
/// Lists those keys under -help.
void describe_obstacle(const sinter::Options& options);

}  // namespace elasticity
