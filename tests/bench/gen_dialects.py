"""Large clusters in the two older dialects; gen_cib.py writes the modern one."""

import random
import xml.etree.ElementTree as ET

from gen_cib import add, add_pairs, plain


def as_heartbeat(size: int, count: int, rng: random.Random) -> str:
    """The plain shape, with a failure stickiness that moves a resource after a few failures."""
    cluster = plain(size, count, rng)
    cluster.add_status(probes=True)
    cluster.cib.attrib = {"have_quorum": "true", "dc_uuid": "1"}
    config = cluster.cib[0]
    config.remove(config.findall("rsc_defaults")[0])
    add_pairs(config.findall("crm_config")[0], "cluster_property_set", "stickiness",
              {"default-resource-stickiness": 100, "default-resource-failure-stickiness": -50})
    for state in cluster.cib.iter("node_state"):
        state.set("ha", "active" if state.get("in_ccm") == "true" else "dead")
    return ET.tostring(cluster.cib, encoding="unicode").replace("><", ">\n<")


def as_cluster_conf(size: int, count: int, rng: random.Random) -> tuple[str, str]:
    """Services in ordered domains of three nodes, and clustat's report just after the last node has died."""
    names = [f"node{i:02}" for i in range(1, size + 1)]
    conf, status = ET.Element("cluster", name="bench"), ET.Element("clustat")
    listed, members, rm = add(conf, "clusternodes"), add(status, "nodes"), add(conf, "rm")
    domains, groups = add(rm, "failoverdomains"), add(status, "groups")
    for number, name in enumerate(names, 1):
        add(listed, "clusternode", name=name, nodeid=number)
        add(members, "node", name=name, state=int(number < size), rgmanager=1)
        domain = add(domains, "failoverdomain", name=name, ordered=1)
        for priority, member in enumerate([name, *rng.sample([n for n in names if n != name], 2)], 1):
            add(domain, "failoverdomainnode", name=member, priority=priority)
    for i in range(count):
        home = names[-1 - i % size]
        add(rm, "service", name=f"r{i:04}", domain=home, max_restarts=2)
        add(groups, "group", name=f"service:r{i:04}", state=112, owner=home)
    return ET.tostring(conf, encoding="unicode"), ET.tostring(status, encoding="unicode")
