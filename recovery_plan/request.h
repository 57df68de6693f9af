#pragma once

#include "cli/machine.h"
#include "policy/questions/storage.h"
#include "policy/questions/what_if.h"
#include "policy/readers/read.h"
#include "support/command_line.h"

namespace sharedroot::policy::program {

/// One command line, checked against its command, and the way to the user.
struct Request {
    const CommandLine& line;
    cli::Machine& machine;

    const std::string& file() const { return line.words.at(1); }
    std::string value(std::string_view flag, const std::string& fallback = "") const;

    /// Throws Error unless it is a whole number in the range.
    int number(std::string_view flag, int fallback, int least, int most) const;

    std::string format() const { return value("format", "text"); }
    bool wants_json() const { return format() == "json"; }

    /// For the questions that are about the best placement, and for those about the real cluster.
    Mode mode() const { return {.native = line.has("native")}; }
    Mode real_mode() const { return {.native = !line.has("best")}; }

    ReadOptions read_options() const;
    WhatIfs what_ifs() const;

    /// The input with the what-ifs applied: streamed from its file, or from its bytes.
    Cluster read() const;
    Cluster read(std::string_view bytes) const;
    std::string read_bytes() const;

    void complain(std::string_view text) const;
    void warn(const std::vector<std::string>& warnings) const;
};

/// Each returns the exit status.
int run_plan(const Request& request);
int run_explain(const Request& request);
int run_rehearse(const Request& request);
int run_diff(const Request& request);
int run_history(const Request& request);
int run_failures(const Request& request);
int run_tune(const Request& request);
int run_failcount(const Request& request);

/// Reads the LUNs, and changes nothing. Whatever cannot be found out counts as access.
StorageFindings check_storage(const Request& request, const Cluster& cluster);

}  // namespace sharedroot::policy::program
