#pragma once

#include <memory>

#include "policy/model/configuration.h"

namespace sharedroot::policy {

/// The part of a configuration that has a say in where `resource` goes, with its resources numbered anew.
/// Planning thousands of states of it costs the same however large the rest is.
std::shared_ptr<Configuration> excerpt(const Configuration& whole, int resource);

}  // namespace sharedroot::policy
