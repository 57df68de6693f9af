<cib crm_feature_set="3.20.0" validate-with="pacemaker-4.0" admin_epoch="0" epoch="1" num_updates="13" have-quorum="1" dc-uuid="n1" execution-date="1790000000">
  <configuration>
    <crm_config>
      <cluster_property_set id="x1">
        <nvpair id="x2" name="stonith-enabled" value="true" />
        <nvpair id="x3" name="no-quorum-policy" value="freeze" />
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="n1" uname="n1">
        <instance_attributes id="x7">
          <nvpair id="x8" name="site" value="2" />
        </instance_attributes>
      </node>
      <node id="n2" uname="n2">
        <instance_attributes id="x11">
          <nvpair id="x12" name="site" value="2" />
        </instance_attributes>
      </node>
    </nodes>
    <resources>
      <primitive id="fencer" class="stonith" type="fence_ipmilan" />
      <primitive id="r1" class="ocf" provider="pacemaker" type="Dummy">
        <operations>
          <op id="x16" name="monitor" interval="10s" />
        </operations>
      </primitive>
      <primitive id="r2" class="ocf" provider="pacemaker" type="Dummy">
        <meta_attributes id="x18">
          <nvpair id="x19" name="resource-stickiness" value="INFINITY" />
          <nvpair id="x20" name="migration-threshold" value="3" />
          <nvpair id="x21" name="allow-migrate" value="true" />
        <nvpair id="x30" name="target-role" value="Stopped" /></meta_attributes>
        <operations>
          <op id="x22" name="monitor" interval="10s" />
        </operations>
      </primitive>
      <bundle id="b22">
        <podman image="image" replicas="1" />
      </bundle>
    </resources>
    <constraints>
      <rsc_location id="x24" rsc="b22" score="200" node="n2" />
      <rsc_location id="x25" rsc="r2">
        <rule id="x26" score="-50">
          <expression id="x27" attribute="site" operation="ne" value="1" />
        </rule>
      </rsc_location>
      <rsc_location id="x28" rsc="r2" score="-INFINITY" node="n1" />
      <rsc_colocation id="x29" rsc="r2" with-rsc="r1" score="INFINITY" />
    </constraints>
    <rsc_defaults>
      <meta_attributes id="x4">
        <nvpair id="x5" name="resource-stickiness" value="INFINITY" />
      </meta_attributes>
    </rsc_defaults>
  </configuration>
  <status>
    <node_state id="n1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="n1">
        <lrm_resources>
          <lrm_resource id="fencer" class="stonith" type="fence_ipmilan">
            <lrm_rsc_op id="fencer_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r1" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r1_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r2" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r2_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="b22-podman-0" class="ocf" provider="heartbeat" type="podman">
            <lrm_rsc_op id="b22-podman-0_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="10cc268f3fd82555dd9a2b5983de8c3c" />
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="n2" uname="n2" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="n2">
        <lrm_resources>
          <lrm_resource id="fencer" class="stonith" type="fence_ipmilan">
            <lrm_rsc_op id="fencer_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r1" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r1_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
            <lrm_rsc_op id="r1_monitor_10000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="10000" last-rc-change="1789999200" op-digest="4811cef7f7f94e3a35a70be7916cb2fd" />
          <lrm_rsc_op id="r1_last_failure_0" operation="stop" crm_feature_set="3.20.0" transition-key="1:1:0:0" call-id="900" rc-code="1" op-status="0" interval="0" last-rc-change="1789999940" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" /></lrm_resource>
          <lrm_resource id="r2" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r2_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="b22-podman-0" class="ocf" provider="heartbeat" type="podman">
            <lrm_rsc_op id="b22-podman-0_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="10cc268f3fd82555dd9a2b5983de8c3c" />
            <lrm_rsc_op id="b22-podman-0_monitor_60000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="60000" last-rc-change="1789999200" op-digest="7f446b3b0e9b4e76c63c779002f84cf7" />
          </lrm_resource>
        </lrm_resources>
      </lrm>
    <transient_attributes id="x32"><instance_attributes id="x33"><nvpair id="x34" name="fail-count-r1#stop_0" value="INFINITY" /><nvpair id="x35" name="last-failure-r1#stop_0" value="1789999940" /></instance_attributes></transient_attributes></node_state>
  </status>
</cib>
