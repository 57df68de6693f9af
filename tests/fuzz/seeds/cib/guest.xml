<cib crm_feature_set="3.20.0" validate-with="pacemaker-4.0" admin_epoch="0" epoch="1" num_updates="17" have-quorum="1" dc-uuid="n1" execution-date="1790000000">
  <configuration>
    <crm_config>
      <cluster_property_set id="x1">
        <nvpair id="x2" name="stonith-enabled" value="true" />
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="n1" uname="n1">
        <instance_attributes id="x6">
          <nvpair id="x7" name="site" value="2" />
        </instance_attributes>
      </node>
      <node id="n2" uname="n2">
        <instance_attributes id="x10">
          <nvpair id="x11" name="site" value="2" />
        </instance_attributes>
      </node>
    </nodes>
    <resources>
      <primitive id="fencer" class="stonith" type="fence_ipmilan" />
      <primitive id="r1" class="ocf" provider="pacemaker" type="Dummy">
        <meta_attributes id="x15">
          <nvpair id="x16" name="resource-stickiness" value="0" />
          <nvpair id="x18" name="remote-node" value="guest-r1" />
        </meta_attributes>
        <operations>
          <op id="x17" name="monitor" interval="10s" on-fail="fence" />
        </operations>
      </primitive>
      <primitive id="r2" class="ocf" provider="pacemaker" type="remote">
        <meta_attributes id="x20">
          <nvpair id="x21" name="migration-threshold" value="3" />
          <nvpair id="x22" name="allow-migrate" value="true" />
        </meta_attributes>
        <operations>
          <op id="x23" name="monitor" interval="10s" />
        </operations>
      </primitive>
    </resources>
    <constraints>
      <rsc_location id="x24" rsc="r2" score="10" node="n2" />
      <rsc_location id="x25" rsc="r1" score="10" node="guest-r1" />
      <rsc_location id="x26" rsc="r1" score="-50" node="n2" />
      <rsc_colocation id="x27" rsc="r2" with-rsc="r1" score="-500" />
    </constraints>
    <rsc_defaults>
      <meta_attributes id="x3">
        <nvpair id="x4" name="resource-stickiness" value="100" />
      </meta_attributes>
    </rsc_defaults>
  </configuration>
  <status>
    <node_state id="n1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="n1">
        <lrm_resources>
          <lrm_resource id="fencer" class="stonith" type="fence_ipmilan">
            <lrm_rsc_op id="fencer_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r1" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r1_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
            <lrm_rsc_op id="r1_monitor_10000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="10000" last-rc-change="1789999200" op-digest="4811cef7f7f94e3a35a70be7916cb2fd" />
          </lrm_resource>
          <lrm_resource id="r2" class="ocf" provider="pacemaker" type="remote">
            <lrm_rsc_op id="r2_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="guest-r1" class="ocf" provider="pacemaker" type="remote">
            <lrm_rsc_op id="guest-r1_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
            <lrm_rsc_op id="guest-r1_monitor_30000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="30000" last-rc-change="1789999200" op-digest="02a5bcf940fc8d3239701acb11438d6a" />
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="n2" uname="n2" in_ccm="false" crmd="offline" join="down" expected="member">
      <lrm id="n2">
        <lrm_resources>
          <lrm_resource id="fencer" class="stonith" type="fence_ipmilan">
            <lrm_rsc_op id="fencer_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r1" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r1_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r2" class="ocf" provider="pacemaker" type="remote">
            <lrm_rsc_op id="r2_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
            <lrm_rsc_op id="r2_monitor_10000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="10000" last-rc-change="1789999200" op-digest="4811cef7f7f94e3a35a70be7916cb2fd" />
          </lrm_resource>
          <lrm_resource id="guest-r1" class="ocf" provider="pacemaker" type="remote">
            <lrm_rsc_op id="guest-r1_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="r2" uname="r2">
      <lrm id="r2">
        <lrm_resources>
          <lrm_resource id="r1" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r1_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
        </lrm_resources>
      </lrm>
    <transient_attributes id="x28"><instance_attributes id="x29"><nvpair id="x30" name="shutdown" value="1790000000" /></instance_attributes></transient_attributes></node_state>
  </status>
</cib>
