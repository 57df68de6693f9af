"""Seeded clusters with every construct: each is brought up by the simulator, and then something happens."""

import random
import xml.etree.ElementTree as ET
from collections.abc import Callable
from typing import Any

from simulator import Simulator

NOW = 1_790_000_000
INFINITY = "INFINITY"
Pairs = dict[str, Any]


class Generator:
    def __init__(self, seed: int, simulator: Simulator) -> None:
        self.random = random.Random(seed)
        self.simulator = simulator
        self.serial = 0
        self.hosts = [f"n{number}" for number in range(1, self.random.choice((2, 2, 3, 3, 4)) + 1)]
        self.remotes: list[str] = []
        self.tops: list[str] = []
        self.members: list[str] = []
        self.promotable: dict[str, str] = {}  # The primitive that sets the scores, by clone or bundle.
        self.tickets: set[str] = set()
        self.weighs = self.chance(0.12)
        features, schema = ("3.16.1", "3.9") if simulator.major < 3 else ("3.20.0", "4.0")
        self.cib = ET.fromstring(
            f'<cib crm_feature_set="{features}" validate-with="pacemaker-{schema}" admin_epoch="0" epoch="1"'
            f' num_updates="0" have-quorum="1" dc-uuid="n1" execution-date="{NOW}"><configuration>'
            "<crm_config/><nodes/><resources/><constraints/><rsc_defaults/></configuration><status/></cib>")

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def maybe(self, *options: tuple[float, str, tuple[object, ...]]) -> Pairs:
        return {name: self.random.choice(values) for odds, name, values in options if self.chance(odds)}

    def section(self, name: str) -> ET.Element:
        return self.cib.findall(f".//{name}")[0]

    def add(self, parent: ET.Element, tag: str, attributes: Pairs | None = None) -> ET.Element:
        self.serial += 1
        fields = {"id": f"x{self.serial}", **(attributes or {})}
        return ET.SubElement(parent, tag, {name: str(value) for name, value in fields.items()})

    def set(self, owner: ET.Element, tag: str, pairs: Pairs) -> None:
        for name, value in pairs.items():
            holder = owner.find(tag)
            if holder is None:
                holder = self.add(ET.Element("detached"), tag)
                owner.insert(len(owner) - len(owner.findall("primitive")) if owner.tag == "bundle" else 0, holder)
            for old in holder.findall(f"nvpair[@name='{name}']"):
                holder.remove(old)
            self.add(holder, "nvpair", {"name": name, "value": value})

    def set_transient(self, node: str, pairs: Pairs) -> None:
        for state in self.cib.findall(f"status/node_state[@uname='{node}']"):
            found = state.find("transient_attributes")
            holder = self.add(state, "transient_attributes") if found is None else found
            self.set(holder, "instance_attributes", pairs)

    # The configuration.

    def primitive(self, parent: ET.Element, promotable: bool = False, agent: Pairs | None = None) -> ET.Element:
        name = f"r{len(self.cib.findall('.//primitive'))}"
        element = self.add(parent, "primitive",
                           {"id": name, **(agent or {"class": "ocf", "provider": "pacemaker", "type": "Dummy"})})
        self.set(element, "meta_attributes", self.maybe(
            (0.15, "resource-stickiness", (0, 1, 50, 1000, INFINITY)), (0.3, "migration-threshold", (1, 1, 3)),
            (0.04, "critical", ("false",)), (0.04, "requires", ("nothing", "quorum")),
            (0.04, "failure-timeout", (30, 600)), (0.05, "multiple-active", ("stop_only", "block", "stop_unexpected")),
            (0.15 * (parent.tag in ("resources", "group") and not promotable), "allow-migrate", ("true",))))
        if self.weighs:
            self.set(element, "utilization", {"cpu": self.random.randint(0, 3)})
        operations = ET.SubElement(element, "operations")
        policies = ("restart", "ignore", "block", "stop", "standby", "fence")
        for verb, choices in (("start", policies), ("stop", ("block", "ignore", "fence"))):
            if self.chance(0.06):
                self.add(operations, "op", {"name": verb, "interval": "0", "on-fail": self.random.choice(choices)})
        self.add(operations, "op", {"name": "monitor", "interval": "10s", **self.maybe((0.2, "on-fail", policies))})
        if promotable:
            self.add(operations, "op", {"name": "monitor", "interval": "9s", "role": "Promoted",
                                        **self.maybe((0.3, "on-fail", (*policies, "demote", "demote")))})
        return element

    def group(self, parent: ET.Element, promotable: bool = False) -> ET.Element:
        element = self.add(parent, "group", {"id": f"g{self.serial}"})
        for _ in range(self.random.randint(2, 3)):
            member = self.primitive(element, promotable)
            if parent.tag == "resources":
                self.members.append(member.attrib["id"])
        return element

    def clone(self, parent: ET.Element) -> ET.Element:
        element = self.add(parent, "clone", {"id": f"c{self.serial}"})
        meta = self.maybe((0.6, "interleave", ("true",)), (0.25, "clone-max", (1, 2, 3)), (0.1, "ordered", ("true",)),
                          (0.04, "clone-min", (2,)), (0.2, "notify", ("true",)))
        if self.chance(0.45):
            inside = self.group(element, True) if self.chance(0.15) else self.primitive(element, True)
            self.promotable[element.attrib["id"]] = next(inside.iter("primitive")).attrib["id"]
            meta |= {"promotable": "true", **self.maybe((0.15, "promoted-max", (2,)))}
        elif self.chance(0.25):
            self.group(element)
        else:
            self.primitive(element)
            if self.chance(0.15):
                meta |= {"globally-unique": "true", "clone-node-max": 2}
        self.set(element, "meta_attributes", meta)
        return element

    def bundle(self, parent: ET.Element) -> ET.Element:
        element = self.add(parent, "bundle", {"id": f"b{self.serial}"})
        container = ET.SubElement(element, "podman", image="image", replicas=str(self.random.randint(1, 3)))
        if self.chance(0.8):
            address = f"192.0.2.{10 * len(self.tops) + 1}"
            ET.SubElement(element, "network", {"ip-range-start": address} if self.chance(0.3) else {"control-port": "3121"})
            promotable = self.chance(0.4)
            inside = self.primitive(element, promotable)
            if promotable:
                container.set("promoted-max", "1")
                self.promotable[element.attrib["id"]] = inside.attrib["id"]
        return element

    def remote(self, parent: ET.Element) -> ET.Element:
        if self.chance(0.5):
            element = self.primitive(parent, agent={"class": "ocf", "provider": "pacemaker", "type": "remote"})
            self.remotes.append(element.attrib["id"])
            self.set(element, "instance_attributes", self.maybe((0.25, "reconnect_interval", (30, 600))))
        else:
            element = self.primitive(parent)
            self.remotes.append("guest-" + element.attrib["id"])
            self.set(element, "meta_attributes", {"remote-node": self.remotes[-1]})
        return element

    def contained(self, parent: ET.Element) -> ET.Element:
        element = self.primitive(parent)
        if outer := [top.attrib["id"] for top in parent[1:-1] if top.tag == "primitive" and top.get("type") == "Dummy"]:
            self.set(element, "meta_attributes", {"container": self.random.choice(outer)})
        return element

    def subject(self) -> str:
        return self.random.choice(self.members if self.members and self.chance(0.12) else self.tops)

    def role(self, resource: str, attribute: str, odds: float = 0.7) -> Pairs:
        return self.maybe((odds * (resource in self.promotable), attribute, ("Promoted",) * 5 + ("Unpromoted",)))

    def location(self) -> None:
        resource, score = self.subject(), self.random.choice((INFINITY, "-INFINITY", 200, 100, 10, -50))
        constraints = self.section("constraints")
        if self.chance(0.8):
            self.add(constraints, "rsc_location", {"rsc": resource, "score": score, **self.role(resource, "role", 0.5),
                                                   "node": self.random.choice(self.hosts + self.remotes),
                                                   **self.maybe((0.08, "resource-discovery", ("never", "exclusive")))})
            return
        rule = self.add(self.add(constraints, "rsc_location", {"rsc": resource}), "rule", {
            **({"score-attribute": "site"} if self.chance(0.2) else {"score": score}), **self.role(resource, "role", 0.5)})
        self.add(rule, "expression", {"attribute": "site", "operation": self.random.choice(("eq", "ne")), "value": 1})

    def relation(self) -> None:
        """Resources depend on those before them in `tops`, so there is no cycle."""
        first, then = sorted(self.random.sample(self.tops, 2), key=self.tops.index)
        inner = [member.attrib["id"] for member in self.cib.findall(f".//resources/group[@id='{first}']/primitive")]
        if inner and self.chance(0.15):
            first = self.random.choice(inner)
        role, constraints = self.role(first, "with-rsc-role"), self.section("constraints")
        score = self.random.choice((INFINITY, INFINITY, INFINITY, "-INFINITY", 500, -500, None))
        if score is not None:
            self.add(constraints, "rsc_colocation", {"rsc": then, "with-rsc": first, "score": score, **role,
                                                     **self.role(then, "rsc-role", 0.5),
                                                     **self.maybe((0.08, "node-attribute", ("site",)),
                                                                  (0.08, "influence", ("false",)))})
        if score is None or (score == INFINITY and self.chance(0.8)):
            self.add(constraints, "rsc_order", {
                "first": first, "then": then, "first-action": "promote" if role else "start",
                "then-action": "promote" if self.role(then, "role", 0.3) else "start",
                **self.maybe((0.15, "kind", ("Optional", "Optional", "Serialize")), (0.1, "symmetrical", ("false",)),
                             (0.15 * first.startswith("c"), "require-all", ("false",)))})

    def stop_order(self) -> None:
        first, then = sorted(self.random.sample(self.tops, 2), key=self.tops.index, reverse=True)
        self.add(self.section("constraints"), "rsc_order", {
            "first": first, "then": then, "first-action": "demote" if self.role(first, "role") else "stop",
            "then-action": self.random.choice(("stop", "start")), "symmetrical": "false",
            **self.maybe((0.4, "kind", ("Optional",)))})

    def resource_set(self) -> None:
        chosen = sorted(self.random.sample(self.tops, 3), key=self.tops.index)
        ordered = self.chance(0.6)
        constraint = self.add(self.section("constraints"), "rsc_order" if ordered else "rsc_colocation",
                              {} if ordered else {"score": self.random.choice((INFINITY, "-INFINITY"))})
        split = ordered and self.chance(0.5)
        loose = {"sequential": "false", **self.maybe((0.5, "require-all", ("false",)))}
        for members in (chosen[:2], chosen[2:]) if split else (chosen,):
            holder = self.add(constraint, "resource_set", loose if len(members) == 2 else {})
            for member in members:
                self.add(holder, "resource_ref", {"id": member})

    def ticket(self) -> None:
        resource, name = self.subject(), self.random.choice(("site-a", "site-b"))
        self.tickets.add(name)
        self.add(self.section("constraints"), "rsc_ticket", {
            "rsc": resource, "ticket": name, **self.role(resource, "rsc-role"),
            "loss-policy": self.random.choice(("stop", "demote", "fence", "freeze"))})

    def configure(self) -> None:
        fencing = self.chance(0.75)
        self.set(self.section("crm_config"), "cluster_property_set", {
            "stonith-enabled": str(fencing).lower(),
            **self.maybe((0.3, "no-quorum-policy", ("ignore", "freeze", "demote")),
                         (0.1, "start-failure-is-fatal", ("false",)), (0.03, "shutdown-lock", ("true",)),
                         (self.weighs, "placement-strategy", ("utilization", "balanced", "minimal")))})
        self.set(self.section("rsc_defaults"), "meta_attributes",
                 self.maybe((0.7, "resource-stickiness", (1, 100, 1000, INFINITY))))
        for name in self.hosts:
            node = self.add(self.section("nodes"), "node", {"id": name, "uname": name})
            self.set(node, "instance_attributes", {"site": self.random.randint(1, 2)})
            if self.weighs:
                self.set(node, "utilization", {"cpu": self.random.randint(4, 10)})
            self.add(self.section("status"), "node_state", {"id": name, "uname": name, "in_ccm": "true",
                                                            "crmd": "online", "join": "member", "expected": "member"})
        resources = self.section("resources")
        if fencing:
            device = self.add(resources, "primitive", {"id": "fencer", "class": "stonith", "type": "fence_scsi"})
            self.set(device, "meta_attributes", self.maybe((0.08, "provides", ("unfencing",))))
        kinds: list[Callable[[ET.Element], ET.Element]] = [self.primitive, self.primitive, self.primitive, self.primitive]
        kinds += [self.group] * 2 + [self.clone] * 3
        kinds += [self.remote] * 3 * self.chance(0.2) + [self.bundle] * 3 * self.chance(0.15)
        kinds += [self.contained] * 4 * self.chance(0.08)
        for _ in range(self.random.randint(2, 6)):
            top = self.random.choice(kinds)(resources)
            self.tops.append(top.attrib["id"])
            self.set(top, "meta_attributes", self.maybe((0.08, "priority", (1, 10))))
        self.random.shuffle(self.tops)  # So that a dependant may come before its primary in the file.
        for _ in range(self.random.randint(0, 3)):
            self.location()
        for _ in range(self.random.randint(0, len(self.tops) - 1)):
            self.relation()
        if self.chance(0.08):
            self.stop_order()
        if len(self.tops) > 2 and self.chance(0.12):
            self.resource_set()
        if self.chance(0.1):
            self.ticket()
            states = ET.SubElement(self.section("status"), "tickets")
            for name in self.tickets:
                self.add(states, "ticket_state", {"id": name, "granted": "true", "last-granted": NOW - 900})

    def give_promotion_scores(self) -> None:
        for state in self.cib.findall("status/node_state"):
            for primitive in self.promotable.values():
                if state.find(f".//nvpair[@name='master-{primitive}']") is None:
                    self.set_transient(state.attrib["uname"],
                                       {f"master-{primitive}": self.random.choice((-1, 5, 10, 10, 100, 10000))})

    # What happens to it.

    def lose_node(self) -> None:
        state = self.cib.findall(f"status/node_state[@uname='{self.random.choice(self.hosts[1:])}']")[0]
        state.attrib |= {"in_ccm": "false", "crmd": "offline", "join": "down"}
        if self.chance(0.15):
            self.cib.set("have-quorum", "0")

    def rejoin_node(self) -> None:
        """It is back with no history, has yet to join, or has never been seen."""
        state = self.cib.findall(f"status/node_state[@uname='{self.random.choice(self.hosts[1:])}']")[0]
        for history in state.findall("lrm"):
            state.remove(history)
        if self.chance(0.3):
            state.attrib |= {"join": "pending", "expected": "down"}
        elif self.chance(0.2):
            self.section("status").remove(state)

    def upset_node(self) -> None:
        """Any mixture of what the cluster records about its membership."""
        name = self.random.choice(self.hosts[1:])
        self.cib.findall(f"status/node_state[@uname='{name}']")[0].attrib |= self.maybe(
            (0.5, "in_ccm", ("false",)), (0.5, "crmd", ("offline",)), (0.6, "join", ("down", "pending", "banned")),
            (0.4, "expected", ("down",)))
        self.set_transient(name, self.maybe((0.2, "shutdown", (NOW,)), (0.2, "terminate", ("true",))))

    def change_node(self) -> None:
        name, value = self.random.choice((("standby", "on"), ("standby", "on"), ("shutdown", NOW), ("maintenance", "true")))
        self.set_transient(self.random.choice(self.hosts + self.remotes), {name: value})

    def fail(self) -> None:
        running = [(state.attrib["uname"], history, entry) for state in self.cib.findall("status/node_state")
                   for history in state.iter("lrm_resource") for entry in history
                   if entry.get("operation") == "monitor" and entry.get("interval") != "0"]
        if not running:
            return
        node, history, monitor = self.random.choice(running)
        name = history.attrib["id"]
        if history.find(f"*[@id='{name}_last_failure_0']") is not None:
            return
        promoted = monitor.get("rc-code") == "8"
        verb = self.random.choice(("monitor", "monitor", "monitor", "start", "stop") + ("promote", "demote") * promoted)
        interval = monitor.attrib["interval"] if verb == "monitor" else "0"
        code = self.random.choice((1, 1, 7, 7, 5, 6) + (0, 9) * promoted) if verb == "monitor" else 1
        key = monitor.attrib["transition-key"] if verb == "monitor" else "1:1:0:00000000-0000-4000-8000-000000000001"
        started = history.findall(f"*[@id='{name}_last_0']")[0]
        self.add(history, "lrm_rsc_op", {
            **(monitor if verb == "monitor" else started).attrib, "id": f"{name}_last_failure_0", "operation": verb,
            "operation_key": f"{name}_{verb}_{interval}", "interval": interval, "rc-code": code, "call-id": 900,
            "transition-key": key, "transition-magic": f"0:{code};{key}", "last-rc-change": NOW - 60})
        self.set_transient(node, {f"fail-count-{name}#{verb}_{interval}": INFINITY if verb in ("start", "stop") else 1,
                                  f"last-failure-{name}#{verb}_{interval}": NOW - 60})

    def change_resource(self) -> None:
        resource = self.subject()
        name, value = self.random.choice((("target-role", "Stopped"),) * 4 + (("is-managed", "false"), ("maintenance", "true")) +
                                         (("target-role", "Unpromoted"),) * (resource in self.promotable))
        self.set(self.cib.findall(f".//resources//*[@id='{resource}']")[0], "meta_attributes", {name: value})

    def change_parameter(self) -> None:
        self.set(self.random.choice(self.cib.findall(".//resources//primitive")), "instance_attributes", {"state": "new"})

    def change_container(self) -> None:
        for container in self.cib.findall(".//bundle/podman")[:1]:
            container.set(*self.random.choice((("image", "newer"), ("options", "--rm"), ("replicas", "2"))))

    def change_promotion_score(self) -> None:
        for primitive in self.promotable.values():
            self.set_transient(self.random.choice(self.hosts), {f"master-{primitive}": self.random.choice((-1, 20000))})

    def revoke_ticket(self) -> None:
        for state in self.cib.iter("ticket_state"):
            state.set(*self.random.choice((("granted", "false"), ("standby", "true"))))

    def histories(self, running: bool) -> list[tuple[str, ET.Element]]:
        return [(state.attrib["uname"], history) for state in self.cib.findall("status/node_state")
                for history in state.iter("lrm_resource")
                if any(entry.get("operation") in ("start", "promote", "demote") for entry in history) == running and len(history) > 0]

    def record(self, history: ET.Element, verb: str, code: int, more: Pairs | None = None) -> None:
        """Adds the latest entry, with the digest of the first."""
        key = f"1:9:{7 if verb == 'monitor' else 0}:00000000-0000-4000-8000-000000000001"
        self.add(history, "lrm_rsc_op", {
            **history[0].attrib, "id": f"x{self.serial}", "operation": verb, "interval": 0, "rc-code": code,
            "operation_key": f"{history.attrib['id']}_{verb}_0", "call-id": 1000 + self.serial, "transition-key": key,
            "transition-magic": f"0:{code};{key}", "last-rc-change": NOW - 50, **(more or {})})

    def probe(self) -> None:
        """A probe finds it running where it should not be, or fails."""
        if idle := self.histories(running=False):
            self.record(self.random.choice(idle)[1], "monitor", self.random.choice((0, 0, 0, 1, 5, 6)))

    def stop(self) -> None:
        """It has been stopped on one node, as if a transition had been cut short."""
        if running := self.histories(running=True):
            history = self.random.choice(running)[1]
            self.record(history, "stop", 0)
            del history[:-1]

    def begin_start(self) -> None:
        if idle := self.histories(running=False):
            self.record(self.random.choice(idle)[1], "start", 193, {"op-status": -1, "call-id": -1})

    def migrate(self) -> None:
        """A live migration has got so far, or has failed there."""
        movable = {primitive.attrib["id"] for primitive in self.cib.findall(".//resources/primitive")
                   if primitive.find(".//nvpair[@name='allow-migrate']") is not None}
        pairs = [(source, left, target, reached) for source, left in self.histories(running=True)
                 for target, reached in self.histories(running=False)
                 if left.attrib["id"] == reached.attrib["id"] and left.attrib["id"] in movable]
        if pairs:
            source, left, target, reached = self.random.choice(pairs)
            ends = {"migrate_source": source, "migrate_target": target}
            for history, verb, code in self.random.choice((
                    [(left, "migrate_to", 0)], [(left, "migrate_to", 1)], [(left, "migrate_to", 0), (reached, "migrate_from", 0)],
                    [(left, "migrate_to", 0), (reached, "migrate_from", 1)])):
                self.record(history, verb, code, ends)

    def remove_resource(self) -> None:
        name = self.tops.pop()
        if name in self.remotes or len(self.tops) < 2 or f'"{name}"' in ET.tostring(self.section("constraints"), "unicode"):
            self.tops.append(name)
        else:
            self.section("resources").remove(self.cib.findall(f".//resources/*[@id='{name}']")[0])
            self.members = [member for member in self.members if self.cib.find(f".//primitive[@id='{member}']") is not None]

    def resize_clone(self) -> None:
        for clone in self.cib.findall(".//clone")[:1]:
            self.set(clone, "meta_attributes", {"clone-max": self.random.randint(0, 3)})

    def change_option(self) -> None:
        name, value = self.random.choice((("maintenance-mode", "true"), ("stop-all-resources", "true"),
                                          ("symmetric-cluster", "false"), ("node-health-strategy", "migrate-on-red")))
        self.set(self.section("crm_config"), "cluster_property_set", {name: value})
        self.set_transient(self.random.choice(self.hosts), {"#health-disk": "red"})

    def build(self) -> ET.Element:
        self.configure()
        for _ in range(self.random.choice((0, 3, 3, 3, 3, 3, 3, 3))):
            self.give_promotion_scores()
            self.cib = self.simulator.carry_out(self.cib)
            self.cib.set("execution-date", str(NOW))
        self.give_promotion_scores()
        for entry in self.cib.iter("lrm_rsc_op"):
            entry.set("last-rc-change", str(NOW - 800))
        events = [self.lose_node, self.change_node, self.fail] * 3 + [self.change_resource] * 2
        events += [self.location, self.relation, self.change_parameter, self.probe, self.migrate, self.migrate,
                   self.remove_resource, self.resize_clone, self.change_option, self.rejoin_node, self.rejoin_node,
                   self.begin_start, self.stop, self.stop, self.upset_node]
        events += [self.change_container] * 2 * (self.cib.find(".//bundle") is not None)
        events += [self.change_promotion_score] * bool(self.promotable) + [self.revoke_ticket] * 8 * bool(self.tickets)
        for _ in range(self.random.choice((1, 1, 2))):
            event = self.random.choice(events)
            event()
            if event == self.rejoin_node:
                break
        return self.cib
