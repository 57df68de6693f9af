#include "support/shell_variables.h"

#include <algorithm>
#include <set>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot {
namespace {

constexpr std::size_t max_value_size = std::size_t{4} << 20;
constexpr auto npos = std::string_view::npos;
constexpr std::string_view name_characters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
constexpr std::string_view word_ends = " \t\n;&|()<>";

bool among(std::string_view word, std::string_view list) {
    const auto words = split(list);
    return std::ranges::find(words, word) != words.end();
}

class Parser {
public:
    Parser(std::string_view text, const std::string& file) : file_(file) {
        text_ = joined(lines_of(without_bom(text)), "\n") + '\n';
        if (text_.find('\0') != npos) fail("{}: holds NUL bytes; save it as plain UTF-8 text", file);
        // Comments are skipped later, but in a file of lone CRs the first would hide all the rest.
        if (text_.find('\r') != npos) refuse_invisible_characters(text_, file);
        rest_ = text_;
    }

    std::map<std::string, ShellVariable> run() {
        while (!rest_.empty()) statement();
        return std::move(variables_);
    }

private:
    struct Word : ShellVariable {
        std::string assigns;  ///< NAME, if the word was NAME=value.
    };

    char take() {
        const char c = rest_.front();
        rest_.remove_prefix(1);
        line_ += c == '\n';
        return c;
    }

    bool take_if(std::string_view prefix) {
        if (!rest_.starts_with(prefix)) return false;
        for (std::size_t i = 0; i < prefix.size(); ++i) take();
        return true;
    }

    char take_within(std::string_view what, int opened) {
        if (rest_.empty()) fail("{}:{}: {} is never closed", file_, opened, what);
        return take();
    }

    std::string_view name_ahead() const { return rest_.substr(0, rest_.find_first_not_of(name_characters)); }

    void statement() {
        std::vector<Word> words;
        while (!rest_.empty()) {
            if (take_if(" ") || take_if("\t") || take_if("\\\n")) continue;
            if (rest_.front() == '#') rest_.remove_prefix(rest_.find('\n'));
            if (word_ends.find(rest_.front()) != npos) break;
            words.push_back(word());
        }
        const bool chain = take_if("&&") || take_if("||");
        const char end = chain || rest_.empty() ? ';' : take();
        apply(words, end == ';' || end == '\n');
        chained_ = chain || (chained_ && words.empty());
    }

    void apply(std::vector<Word>& words, bool ends_plainly) {
        bool declaring = false;
        auto first = words.begin();
        for (; first != words.end() && first->assigns.empty(); ++first) {
            const std::string& word = first->value;
            if (among(word, "if case for while until {"))
                ++depth_;
            else if (among(word, "fi esac done }"))
                depth_ = std::max(depth_ - 1, 0);
            else if (among(word, "export readonly declare typeset"))
                declaring = true;
            else if (!among(word, "then else do") && !(declaring && word.starts_with('-')))
                break;
        }
        if (first == words.end()) return;
        if (first->assigns.empty() && !declaring) return apply_command({first, words.end()});

        const bool runs_command = std::any_of(first, words.end(), [&](const Word& word) {
            return word.assigns.empty() &&
                   (!declaring || word.value.find_first_not_of(name_characters) != npos);
        });
        for (auto word = first; word != words.end(); ++word) {
            if (runs_command || !ends_plainly) word->doubt = "its value needs quotes, best single ones";
            if (!word->assigns.empty()) set(word->assigns, *word);
        }
    }

    void apply_command(const std::vector<Word>& words) {
        const Word& command = words.front();
        refuse_invisible_characters(command.value, formatted("{}:{}", file_, command.line));
        if (among(command.value, ". source")) variables_[sourced_file] = {{}, command.line};
        if (command.value == "unset")
            for (const Word& word : words) set(word.value, {{}, word.line});
        if (words.size() > 1 && words[1].value.starts_with('='))
            set(command.value, {{}, command.line, "the shell allows no blanks around '='"});
        if (command.value == "function" && words.back().value == "{") ++depth_;
    }

    void set(const std::string& name, ShellVariable variable) {
        if (depth_ > 0 || chained_) variable.doubt = "it is set under a condition, and the file is never run";
        variables_[name] = std::move(variable);
    }

    Word word() {
        Word word;
        word.line = line_;
        if (const std::string name(name_ahead()); !name.empty()) {
            const bool appends = take_if(name + "+=");
            if (appends || take_if(name + '=')) word.assigns = name;
            if (appends) append_variable(name, word);
        }
        while (!rest_.empty() && word_ends.find(rest_.front()) == npos) {
            if (take_if("'"))
                for (char c = 0; (c = take_within("a single quote", word.line)) != '\'';) word.value += c;
            else if (take_if("\""))
                while (!take_if("\"")) character(word, true);
            else
                character(word, false);
        }
        return word;
    }

    void character(Word& word, bool quoted) {
        if (take_if("\\\n")) return;
        const char c = take_within("a double quote", word.line);
        if (c == '\\' && (!quoted || std::string_view("$`\"\\").find(rest_.front()) != npos)) {
            word.value += take();
        } else if (c == '`') {
            while (take_within("a backquote", word.line) != '`') continue;
            word.doubt = "it runs a command, and the file is never run";
        } else if (c != '$' || !substitution(word, quoted)) {
            word.value += c;
        }
    }

    /// After a dollar sign. False if that is an ordinary character here.
    bool substitution(Word& word, bool quoted) {
        const char open = rest_.front();
        std::string name(name_ahead());
        if (open == '(' || open == '{') {
            const char close = open == '(' ? ')' : '}';
            int depth = 0;
            char quote = 0;
            do {
                const char c = take_within("a substitution", word.line);
                name += c;
                if (c == '\\' && quote != '\'')
                    name += take();
                else if (quote == 0 && (c == '\'' || c == '"'))
                    quote = c;
                else if (c == quote)
                    quote = 0;
                else if (quote == 0)
                    depth += (c == open) - (c == close);
            } while (depth > 0);
            if (open == '{') name = name.substr(1, name.size() - 2);
            const std::size_t end = std::min(name.find_first_not_of(name_characters), name.size());
            if (open == '{' && (name.compare(end, 1, "=") == 0 || name.compare(end, 2, ":=") == 0))
                set(name.substr(0, end), {{}, word.line, "it is set in a substitution; write NAME='value'"});
        } else if (!name.empty()) {
            take_if(name);
        } else if (std::string_view(quoted ? "$?!#*@-[" : "$?!#*@-['\"").find(open) == npos) {
            return false;
        }
        if (variables_.contains(name) || name == word.assigns)
            append_variable(name, word);
        else
            word.doubt = "it holds a substitution, and the file is never run; use single quotes";
        return true;
    }

    void append_variable(const std::string& name, Word& word) {
        const auto found = variables_.find(name);
        if (found == variables_.end()) return;
        if (!found->second.doubt.empty()) word.doubt = found->second.doubt;
        word.value += found->second.value;
        expanded_ += found->second.value.size();
        if (expanded_ > max_value_size) fail("{}:{}: variables expand past the size limit", file_, word.line);
    }

    const std::string& file_;
    std::string text_;
    std::string_view rest_;
    std::map<std::string, ShellVariable> variables_;
    std::size_t expanded_ = 0;
    int line_ = 1, depth_ = 0;
    bool chained_ = false;
};

}  // namespace

std::map<std::string, ShellVariable> parse_shell_variables(std::string_view text, const std::string& file) {
    return Parser(text, file).run();
}

}  // namespace sharedroot
