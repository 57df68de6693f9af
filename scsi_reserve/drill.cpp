#include "drill.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/seconds.h"
#include "cli/table.h"
#include "membership/drill.h"
#include "support/error.h"

namespace sharedroot::reserve {
namespace {

using fencing::Finding;
using Grade = Finding::Grade;

constexpr std::chrono::seconds default_meeting_time{60};

const char* word_for(Grade grade) {
    switch (grade) {
        case Grade::pass: return "pass";
        case Grade::remark: return "remark";
        case Grade::fail: return "FAIL";
        case Grade::untested: return "untested";
    }
    fail("unknown grade");
}

}  // namespace

Report drill(const Call& call) {
    const std::string* wait = call.line.find("wait");
    const Duration meeting_time = wait ? cli::parse_seconds(*wait, "--wait") : default_meeting_time;
    membership::Context context = call.context();
    call.machine.catch_interrupts();
    const std::vector<Finding> findings = membership::drill(
        context,
        {call.operand(), call.line.has("peer"), meeting_time, [&] { return call.machine.is_interrupted(); }});

    const auto has = [&](Grade grade) { return std::ranges::count(findings, grade, &Finding::grade) > 0; };
    const int status = has(Grade::fail) ? 1 : 0;
    std::vector<std::vector<std::string>> rows{{"TEST", "RESULT", "DETAIL"}};
    nlohmann::json tests;
    for (const Finding& finding : findings) {
        rows.push_back({finding.subject, word_for(finding.grade), finding.detail});
        tests.push_back(
            {{"test", finding.subject}, {"result", word_for(finding.grade)}, {"detail", finding.detail}});
    }
    if (call.json()) return as_json({{"passed", status == 0}, {"tests", tests}}, status);
    const char* verdict = status != 0          ? "Failed: do not fence with this array.\n"
                          : has(Grade::remark) ? "Passed, with remarks: this array can fence.\n"
                                               : "Passed: this array can fence.\n";
    return {cli::table(rows) + verdict, status};
}

}  // namespace sharedroot::reserve
