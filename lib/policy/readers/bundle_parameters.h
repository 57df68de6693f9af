#pragma once

#include "policy/readers/reading.h"

/// What Pacemaker hands to the agents of a bundle's parts. The history has digests of it, so every blank
/// counts.
namespace sharedroot::policy {

struct BundleText {
    const std::string& id;
    const Element &bundle, &runtime, &network;
    const std::vector<std::string>& addresses;  ///< One for each replica, or none.
};

Definition container_definition(const Reading& reading, const BundleText& text, int replica);
Definition address_definition(const BundleText& text, int replica);

}  // namespace sharedroot::policy
