#pragma once

#include <string>

namespace sharedroot::agent {

std::string metadata(const std::string& name);
std::string help(const std::string& name);

}  // namespace sharedroot::agent
