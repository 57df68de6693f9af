"""Clusters on which an answer could give false comfort or bad advice: one test for each file in questions/."""

from typing import Any

from running import BETTER, CLUSTER_CONF, EXAMPLES, PACEMAKER, QUESTIONS, Case, nodes, run


def effects(scenario: Any) -> dict[str, str]:
    return {effect["resource"]: effect["effect"] for effect in scenario["effects"]}


def unfenceable(rehearsal: Any) -> dict[str, str]:
    return {fault["node"]: fault["reason"] for loss in rehearsal["losses"] for fault in loss["unfenceable"]}


class Rehearsals(Case):
    def test_it_follows_the_clusters_own_manager(self) -> None:
        file = QUESTIONS / "rehearse-hides-stranding.xml"
        self.assertRegex(self.text("rehearse", file, status=1), "without n3 +x +barred from n1: colocation with a")
        self.assertIn("Nothing is stranded", self.text("rehearse", file, "--best"))

    def test_a_disabled_device_fences_nobody(self) -> None:
        file = QUESTIONS / "fence-device-disabled.xml"
        rehearsal = self.json("rehearse", file, status=1)
        self.assertEqual(unfenceable(rehearsal), {"n1": "fence is disabled", "n2": "fence is disabled"})
        self.assertEqual(effects(rehearsal["losses"][0]), {"db": "stranded"})
        self.assertIn("fencing n1 will fail", self.json("plan", file, "--lose", "n1")["warnings"][0])

    def test_a_node_needs_a_fence_method(self) -> None:
        rehearsal = self.json("rehearse", QUESTIONS / "two-nodes-no-fence.conf", status=1)
        self.assertEqual(unfenceable(rehearsal), {"n1": "it has no fence method", "n2": "it has no fence method"})

    def test_fencing_that_is_off_fails(self) -> None:
        rehearsal = self.json("rehearse", QUESTIONS / "fencing-off.xml", status=1)
        self.assertEqual(set(unfenceable(rehearsal).values()), {"fencing is off"})
        self.assertEqual([trap["kind"] for trap in rehearsal["traps"]], ["no-fencing", "quorum-assumed"])

    def test_a_device_that_only_observes_or_waits_fences_nobody(self) -> None:
        for example in (PACEMAKER, CLUSTER_CONF):
            for agent in ("fence_kdump", "fence_manual"):
                rehearsal = self.json("rehearse", self.variant(example, ("fence_scsi", agent)), status=1)
                self.assertIn("scsi cannot fence a node by itself", unfenceable(rehearsal)["node1"])
        ping = '<primitive id="ping" class="stonith" type="fence_heuristics_ping"/></resources>'
        for devices, status in (("ping", 1), ("ping,scsi", 0)):
            level = f'<fencing-topology><fencing-level index="1" target="node1" devices="{devices}"/></fencing-topology>'
            self.text("rehearse", self.variant(PACEMAKER, ("</resources>", ping + level)), status=status)

    def test_quorum_of_two_nodes_is_not_taken_for_granted(self) -> None:
        file, corosync = QUESTIONS / "drbd-nfs-healthy.xml", self.scratch / "corosync.conf"
        self.assertIn("needs two_node", self.text("rehearse", file))
        corosync.write_text("quorum {\n two_node: 1\n}\n")
        self.assertNotIn("two_node", self.text("rehearse", file, "--corosync-conf", corosync))
        watchdog = ("--option", "have-watchdog=true", "--option", "stonith-watchdog-timeout=10")
        disabled = QUESTIONS / "fence-device-disabled.xml"
        self.text("rehearse", disabled, *watchdog)
        self.assertIn("Cannot be fenced", self.text("rehearse", disabled, *watchdog, "--corosync-conf", corosync, status=1))

    def test_a_clone_that_nobody_may_promote_is_stranded_already(self) -> None:
        ban = '<rsc_location id="b" rsc="hana-clone" role="Promoted" node="{}" score="-INFINITY"/>'
        file = self.variant(QUESTIONS / "hana-crash.xml", ("</constraints>", ban.format("n1") + ban.format("n2") + "</constraints>"))
        self.assertRegex(self.text("rehearse", file, status=1), "as things stand +hana +not promoted on n1: location b")
        self.text("diff", QUESTIONS / "hana-crash.xml", file, status=1)
        self.text("rehearse", QUESTIONS / "hana-crash.xml", "--option", "target-role=Unpromoted")

    def test_a_ban_of_a_group_is_the_reason_for_each_member(self) -> None:
        ban = '<rsc_location id="b" rsc="web" node="{}" score="-INFINITY"/>'
        file = self.variant(PACEMAKER, ("</constraints>", ban.format("node1") + ban.format("node2") + "</constraints>"))
        self.assertRegex(self.text("rehearse", file, status=1), "without node3 +server +barred from node1, node2: location b")

    def test_a_device_kept_off_its_own_node_strands_nothing(self) -> None:
        ban = '<rsc_location id="b" rsc="fence" node="n2" score="-INFINITY"/>'
        other = '<primitive id="for-n1" class="stonith" type="fence_ipmilan"/></resources>'
        file = self.variant(QUESTIONS / "hana-crash.xml", ("</constraints>", ban + "</constraints>"), ("</resources>", other))
        self.assertEqual(effects(self.json("rehearse", file)["losses"][0])["fence"], "idle")

    def test_only_a_monitor_sees_a_failure(self) -> None:
        file = QUESTIONS / "no-monitor.xml"
        self.assertRegex(self.text("rehearse", file), "db +on n1 +UNNOTICED")
        self.assertEqual(self.json("failures", file, "db")["end"], "unnoticed")
        self.assertEqual([trap["kind"] for trap in self.json("explain", file, "db")["traps"]], ["no-monitor"])
        disabled = self.variant(PACEMAKER, ('id="db-monitor"', 'id="db-monitor" enabled="false"'))
        self.assertEqual(self.json("failures", disabled, "db")["end"], "unnoticed")

    def test_drbd_fails_over_with_its_group(self) -> None:
        loss = self.json("rehearse", QUESTIONS / "drbd-nfs-healthy.xml")["losses"][0]
        self.assertEqual({effect["resource"]: nodes(effect["to"]) for effect in loss["effects"]},
                         dict.fromkeys(("fence", "drbd", "fs", "server", "ip"), "n2"))

    def test_clones_that_lose_an_instance_run_on(self) -> None:
        for flags in ((), ("--best",)):
            rehearsal = self.json("rehearse", QUESTIONS / "gfs2-healthy.xml", *flags)
            self.assertEqual(effects(rehearsal["losses"][2]), {"dlm": "reduced", "fs": "reduced"})
            self.assertEqual([trap["kind"] for trap in rehearsal["traps"]], ["not-interleaved"])

    def test_stranding_is_blamed_on_what_bars_the_survivor(self) -> None:
        file = QUESTIONS / "drbd-fence-constraint.xml"
        self.assertRegex(self.text("rehearse", file, status=1), "drbd +not promoted on n2: location drbd-fence-by-handler")
        answer = self.json("explain", file, "fs", "--lose", "n1")
        self.assertEqual(answer["remedy"]["changes"], ["boot n1 and let it join"])
        self.assertEqual([trap["kind"] for trap in answer["traps"]], ["drbd-fenced"])

    def test_an_agent_may_hand_over_before_the_threshold(self) -> None:
        file = QUESTIONS / "hana-crash.xml"
        self.assertRegex(self.text("rehearse", file), "hana +on n1 .*unless its agent hands over sooner")
        self.assertIn("Promotion scores are held", self.text("failures", file, "hana"))
        self.assertEqual(self.where("vip", file, "--fail", "hana@n1", "--attr", "n1:master-hana=-9000"), "n2")

    def test_maintenance_is_named(self) -> None:
        self.assertIn("in maintenance mode", self.text("rehearse", PACEMAKER, "--option", "maintenance-mode=true", status=1))

    def test_a_guest_that_one_node_may_run_is_stranded(self) -> None:
        guest = ('<failoverdomain name="first" restricted="1"><failoverdomainnode name="node1"/></failoverdomain>'
                 '</failoverdomains><pvevm vmid="204" domain="first"/>')
        file = self.variant(EXAMPLES / "cluster.conf", ("</failoverdomains>", guest))
        self.assertRegex(self.text("rehearse", file, status=1), "without node1 +pvevm:204")


class Quorum(Case):
    def test_votes_count(self) -> None:
        file = QUESTIONS / "votes.conf"
        self.assertEqual([loss["quorum"] for loss in self.json("rehearse", file, status=1)["losses"]], [False, True, True])
        self.assertIn("Nothing is stranded", self.text("rehearse", file, "--quorum", "yes"))

    def test_a_quorum_device_counts(self) -> None:
        half = (QUESTIONS / "four-nodes.xml", "--lose", "n1", "--lose", "n2")
        self.assertEqual(self.json("plan", *half)["fence"], [])
        self.assertEqual(self.json("plan", *half, "--corosync-conf", QUESTIONS / "qdevice-corosync.conf")["fence"], ["n1", "n2"])


class Explanations(Case):
    def test_each_role_has_its_own_policy(self) -> None:
        file = QUESTIONS / "on-fail-promoted-only.xml"
        replica = self.json("plan", file, "--fail", "db@n2")
        self.assertEqual((replica["fence"], replica["actions"]), ([], [["start", "db", "n2"], ["stop", "db", "n2"]]))
        self.assertEqual(self.json("plan", file, "--fail", "db@n1")["fence"], ["n1"])
        demoting = self.variant(file, ('on-fail="fence"', 'on-fail="demote"'))
        self.assertEqual(self.json("plan", demoting, "--fail", "db@n2")["actions"], replica["actions"])

    def test_no_advice_overrules_an_agent(self) -> None:
        answer = self.json("explain", QUESTIONS / "hana-secondary-barred.xml", "hana", "--lose", "n1")
        self.assertEqual(answer["remedy"]["changes"], ["boot n1 and let it join"])

    def test_a_restart_is_not_called_staying(self) -> None:
        text = self.text("explain", QUESTIONS / "not-interleaved.xml", "agents")
        self.assertIn("agents is restarted on n2: its order with base-clone", text)
        self.assertIn("n1, n2, n3  1 = 1 default clone stickiness", text)
        self.assertNotIn("stays", text)

    def test_a_preference_is_not_called_a_ban(self) -> None:
        self.assertRegex(self.text("plan", QUESTIONS / "ers-stops-first.xml"), "stop ers-ip on n2 +its score on n2 is -4998")

    def test_any_member_may_move_a_group(self) -> None:
        answer = self.json("failures", QUESTIONS / "group-second-member.xml", "g")
        self.assertEqual((answer["resource"], answer["stages"][0]["failures"]), ("db", 2))

    def test_a_ban_holds_only_until_its_date(self) -> None:
        file = QUESTIONS / "expired-ban.xml"
        self.assertEqual(self.json("explain", file, "db")["traps"], [])
        self.assertRegex(self.text("explain", file, "db", "--now", "2001-01-01"), r"holds until 20\d\d-")

    def test_a_coming_move_back_is_mentioned(self) -> None:
        self.assertIn("the failures on n1 lapse at 2026-09-21 14:33:20Z, and then db moves to it",
                      self.text("explain", QUESTIONS / "failure-timeout.xml", "db"))

    def test_a_clean_up_drops_an_unexpected_success(self) -> None:
        file = self.variant(QUESTIONS / "found-demoted.xml")
        self.assertNotEqual(self.json("plan", file)["actions"], [])
        self.text("failcount", file, "-D", "-r", "db", "-N", "n1")
        self.assertEqual(self.json("plan", file)["actions"], [])

    def test_what_is_disabled_says_so_even_without_a_node(self) -> None:
        self.assertIn("STOPPED: its target role", self.text(
            "plan", PACEMAKER, "--option", "target-role=Stopped", *(f"--standby=node{number}" for number in (1, 2, 3))))

    def test_a_better_plan_says_how_to_get_it_from_the_cluster(self) -> None:
        for name in ("anti-colocation", "colocation-chain", "preference-is-no-ban", "utilization"):
            file = BETTER / f"{name}.xml"
            self.assertIn("The cluster will not do this by itself", self.text("plan", file))
            changes = [change.split() for change in self.json("plan", file)["native"]["changes"]]
            added = "".join(f'<rsc_location id="new-{number}" rsc="{words[-3]}" node="{words[-1]}" score="{words[4]}"/>'
                            for number, words in enumerate(changes))
            text = file.read_text().replace("<constraints/>", "<constraints></constraints>").replace("<constraints />", "<constraints></constraints>")
            (self.scratch / "cib.xml").write_text(text.replace("</constraints>", added + "</constraints>"))
            self.assertTrue(all(self.json("plan", self.scratch / "cib.xml", "--native")["placement"].values()), name)
        self.assertNotIn("native", self.json("plan", PACEMAKER, "--lose", "node1"))


class Advice(Case):
    def test_no_script_pins_a_promotion(self) -> None:
        done = run("plan", QUESTIONS / "drbd-nfs-healthy.xml", "--lose", "n1", "--format", "commands")
        self.assertIn("# promote drbd on n2", done.stdout)
        self.assertNotIn("drbd-clone", done.stdout)
        self.assertIn("fences for what is only supposed", done.stderr)

    def test_nothing_is_told_to_run_without_storage_that_it_needs_by_way_of_another(self) -> None:
        more = '<primitive id="disk" class="ocf" provider="heartbeat" type="{}"/></resources>'
        ties = ('<rsc_order first="disk" then="db"/><rsc_location id="b" rsc="disk"><rule score="-1">'
                '<expression attribute="#uname" operation="defined"/></rule></rsc_location></constraints>')
        failed = [word for node in ("node1", "node2", "node3") for word in ("--fail-start", f"disk@{node}")]
        for agent, drastic in (("Dummy", True), ("Filesystem", False)):
            file = self.variant(PACEMAKER, ("</resources>", more.format(agent)), ("</constraints>", ties))
            changes = self.json("explain", file, "address", *failed)["remedy"]["changes"]
            self.assertEqual(any("without waiting" in change for change in changes), drastic, changes)

    def test_what_has_no_bearing_is_warned_of(self) -> None:
        self.assertIn("no node has the attribute pnigd", run("plan", PACEMAKER, "--attr", "node1:pnigd=0").stderr)
        self.assertEqual(run("plan", PACEMAKER, "--attr", "node1:pingd=0").stderr, "")
        self.assertIn("its own votes count", run("plan", CLUSTER_CONF, "--corosync-conf", QUESTIONS / "qdevice-corosync.conf").stderr)
