#pragma once

#include "policy/model/configuration.h"

/// A cluster does not keep the parameters that a resource was started with, only digests of them.
namespace sharedroot::policy {

/// What an entry of the history records. Absent attributes are empty.
struct Digests {
    std::string all;
    std::string restart, restart_names;  ///< Of the parameters that a reload cannot change, and their names.
    std::string secure, secure_names;    ///< Of all but the private parameters, and the private names.
};

enum class DefinitionChange : std::uint8_t {
    none_found,
    private_only,  ///< Or else a report has masked the passwords.
    reload,
    restart
};

DefinitionChange compare_digests(const Attributes& parameters, const Digests& recorded);

/// The MD5 of the parameters as a sorted XML element, which is how Heartbeat and Pacemaker digest them.
std::string digest_of(const Attributes& parameters);

/// Without those that are usually private: user names and passwords.
Attributes without_private(Attributes parameters, std::string_view names = {});

}  // namespace sharedroot::policy
