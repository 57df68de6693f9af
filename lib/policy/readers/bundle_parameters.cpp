#include "policy/readers/bundle_parameters.h"

namespace sharedroot::policy {
namespace {

constexpr std::string_view usual_port = "3121", key_file = "/etc/pacemaker/authkey", log_folder = "/var/log";

class Container {
public:
    Container(const Reading& reading, const BundleText& text, int replica)
        : reading_(reading),
          text_(text),
          name_(formatted("{}-{}", text.id, replica)),
          address_(text.addresses.empty() ? "" : text.addresses[replica]),
          has_primitive_(!text.bundle.all("primitive").empty()) {}

    Attributes parameters() {
        const std::string_view control_port = text_.network.find("control-port").value_or(usual_port);
        if (text_.runtime.name == "docker") options_ += " --restart=no";
        if (!address_.empty()) options_ += " -h " + name_;
        options_ += " -e PCMK_stderr=1";
        if (const auto network = text_.runtime.find("network")) options_ += formatted(" --net={}", *network);
        options_ += formatted(" -e PCMK_remote_port={}", control_port);
        add_mounts();
        for (const Element* mapping : text_.network.all("port-mapping")) {
            const auto port = mapping->find("port");
            const std::string_view outer = port.value_or(mapping->find("range").value_or(""));
            publish(outer, port ? mapping->find("internal-port").value_or(outer) : outer);
        }
        if (has_primitive_) publish(control_port, control_port);
        if (const auto own = text_.runtime.find("options")) options_ += formatted(" {}", *own);
        add_hosts();

        Attributes all{{"image", std::string(text_.runtime.find("image").value_or(""))},
                       {"allow_pull", "true"},
                       {"force_kill", "false"},
                       {"reuse", "false"},
                       {"monitor_cmd", "/bin/true"},
                       {"mount_points", joined(own_folders_, ",")},
                       {"run_opts", options_}};
        if (const auto command = text_.runtime.find("run-command"); command || has_primitive_)
            all["run_cmd"] = command.value_or("/usr/sbin/pacemaker-remoted");
        return all;
    }

private:
    /// A folder for this replica alone.
    const std::string& own_folder(std::string_view root) {
        return own_folders_.emplace_back(formatted("{}/{}", root, name_));
    }

    void mount(std::string_view source, std::string_view target) {
        options_ += formatted(" -v {}:{}", source, target);
    }

    void add_mounts() {
        bool has_logs = false;
        for (const Element* mapping : text_.bundle.all("storage/storage-mapping")) {
            reading_.spend(*mapping);
            const auto shared = mapping->find("source-dir");
            const std::string_view target = mapping->find("target-dir").value_or("");
            mount(shared ? *shared : own_folder(mapping->find("source-dir-root").value_or("")), target);
            if (const auto flags = mapping->find("options")) options_ += formatted(":{}", *flags);
            has_logs |= target == log_folder;
        }
        if (!has_primitive_) return;
        mount(key_file, key_file);
        if (!has_logs) mount(own_folder("/var/log/pacemaker/bundles"), log_folder);
    }

    void publish(std::string_view outer, std::string_view inner) {
        reading_.spend(text_.network);
        if (!address_.empty())
            options_ += formatted(" -p {}:{}:{}", address_, outer, inner);
        else if (text_.runtime.find("network") != "host")
            options_ += formatted(" -p {}:{}", outer, inner);
    }

    /// Each replica is told of all, so a change of their number restarts every one that has an address.
    void add_hosts() {
        const bool add_host = reading_.boolean(tolerated(attribute(text_.network, "add-host")), true);
        options_ += " ";
        for (std::size_t i = 0; i < text_.addresses.size(); ++i) {
            reading_.spend(text_.network);
            options_ += add_host ? formatted(" --add-host={}-{}:{}", text_.id, i, text_.addresses[i])
                                 : formatted(" --hosts-entry={}={}-{}", text_.addresses[i], text_.id, i);
        }
    }

    const Reading& reading_;
    const BundleText& text_;
    std::string name_, address_;
    bool has_primitive_;
    std::string options_;
    std::vector<std::string> own_folders_;
};

}  // namespace

Definition container_definition(const Reading& reading, const BundleText& text, int replica) {
    // rkt's parameters are not these. With no agent named, they serve diff but meet no digest.
    return {.agent = text.runtime.name == "rkt" ? "" : "ocf:heartbeat:" + text.runtime.name,
            .parameters = Container(reading, text, replica).parameters()};
}

Definition address_definition(const BundleText& text, int replica) {
    Attributes parameters{{"ip", text.addresses[replica]},
                          {"cidr_netmask", std::string(text.network.find("host-netmask").value_or("32"))}};
    if (const auto interface = text.network.find("host-interface")) parameters["nic"] = *interface;
    return {.agent = "ocf:heartbeat:IPaddr2", .parameters = std::move(parameters)};
}

}  // namespace sharedroot::policy
