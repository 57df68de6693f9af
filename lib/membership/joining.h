#pragma once

#include "devices/multipathd.h"
#include "membership/join_record.h"
#include "membership/start.h"

/// The steps that `start` and `add-path` share.
namespace sharedroot::membership {

/// A crashed node is being fenced, and its dump kernel would undo that.
void refuse_under_kdump(const Context& context);

/// Keeps out this node's other changes. The record must be read after it is taken.
Descriptor lock_for_change(Context& context);

/// Throws Fenced unless every one of the LUNs lists this boot's key for us.
void require_not_fenced(const Facts& facts, const fencing::Survey& witnesses);

/// Reads those of this boot's LUNs that are not among `surveyed`.
fencing::Survey survey_other_joined(Context& context, const Facts& facts, const fencing::Survey& surveyed,
                                    fencing::Reach reach);

/// The LUNs that this boot has joined, once they have shown that we are not fenced. None before it has any
/// key. Those among `surveyed` are not read again.
fencing::LunList witnesses_for(Context& context, const Facts& facts, const fencing::Survey& surveyed);

/// Why multipathd and we would undo each other's registrations on this LUN; empty if we would not.
std::string multipathd_clash(const devices::MultipathKeys& multipathd, const fencing::LunState& state,
                             Key key);

/// Throws Error, before anything is changed, if a LUN cannot be joined under `key`.
void require_joinable(const fencing::Survey& states, const devices::MultipathKeys& multipathd, Key key);

Started rehearse_join(const fencing::Survey& states, const KeyPlan& plan);

/// Registers, changing the key if the plan says so. Without `witnesses` this undoes a fence. Returns the
/// verifying survey.
fencing::Survey register_node(Context& context, const Facts& facts, fencing::Survey states,
                              const fencing::LunList& witnesses, const KeyPlan& plan);

/// The record's, after asking those of the `joined` LUNs that have yet to show that they have it.
state::Names luns_without_abort(Context& context, const Facts& facts, fencing::Survey joined, Key key);

/// multipathd registers a returning path before it carries I/O, but only for a map that it knows to be
/// registered.
void tell_multipathd(Context& context, const devices::MultipathKeys& multipathd,
                     const fencing::Survey& joined, Key key);

/// Writes the stock agents' files, warns of dead paths and logs.
Started announce(const Context& context, const state::Record& record, const fencing::Survey& states,
                 const FreezeGuard& guard);

/// The LUNs that no longer list, on our initiators, the key that this node has started with.
fencing::Problems keys_lost(const Facts& facts, const fencing::Survey& states);

}  // namespace sharedroot::membership
