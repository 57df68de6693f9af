<cib crm_feature_set="3.20.0" validate-with="pacemaker-4.0" admin_epoch="0" epoch="1" num_updates="13" have-quorum="1" dc-uuid="n1" execution-date="1790000000">
  <configuration>
    <crm_config>
      <cluster_property_set id="x1">
        <nvpair id="x2" name="stonith-enabled" value="true" />
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="n1" uname="n1">
        <instance_attributes id="x4">
          <nvpair id="x5" name="site" value="1" />
        </instance_attributes>
      </node>
      <node id="n2" uname="n2">
        <instance_attributes id="x8">
          <nvpair id="x9" name="site" value="1" />
        </instance_attributes>
      </node>
    </nodes>
    <resources>
      <primitive id="fencer" class="stonith" type="fence_ipmilan" />
      <primitive id="r1" class="ocf" provider="pacemaker" type="Dummy">
        <meta_attributes id="x13">
          <nvpair id="x14" name="resource-stickiness" value="50" />
        </meta_attributes>
        <operations>
          <op id="x15" name="monitor" interval="10s" on-fail="stop" />
        </operations>
      </primitive>
      <clone id="c15">
        <primitive id="r2" class="ocf" provider="pacemaker" type="Dummy">
          <meta_attributes id="x18">
            <nvpair id="x19" name="resource-stickiness" value="50" />
          </meta_attributes>
          <operations>
            <op id="x20" name="monitor" interval="10s" />
          </operations>
        </primitive>
      </clone>
    </resources>
    <constraints>
      <rsc_location id="x21" rsc="r1">
        <rule id="x22" score="200">
          <expression id="x23" attribute="site" operation="ne" value="1" />
        </rule>
      </rsc_location>
      <rsc_location id="x24" rsc="r1" score="200" node="n1" />
      <rsc_ticket id="x25" rsc="r1" ticket="site-b" loss-policy="stop" />
    <rsc_colocation id="x27" rsc="c15" with-rsc="r1" score="INFINITY" /><rsc_order id="x28" first="r1" then="c15" first-action="start" then-action="start" /></constraints>
    <rsc_defaults />
  </configuration>
  <status>
    <node_state id="n1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="n1">
        <lrm_resources>
          <lrm_resource id="fencer" class="stonith" type="fence_ipmilan">
            <lrm_rsc_op id="fencer_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r1" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r1_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
            <lrm_rsc_op id="r1_monitor_10000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="10000" last-rc-change="1789999200" op-digest="4811cef7f7f94e3a35a70be7916cb2fd" />
          </lrm_resource>
          <lrm_resource id="r2" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r2_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
            <lrm_rsc_op id="r2_monitor_10000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="10000" last-rc-change="1789999200" op-digest="4811cef7f7f94e3a35a70be7916cb2fd" />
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
            <lrm_rsc_op id="r1_last_0" operation="monitor" crm_feature_set="3.20.0" transition-key="1:-1:7:0" call-id="1" rc-code="7" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
          </lrm_resource>
          <lrm_resource id="r2" class="ocf" provider="pacemaker" type="Dummy">
            <lrm_rsc_op id="r2_last_0" operation="start" crm_feature_set="3.20.0" transition-key="2:-1:0:0" call-id="2" rc-code="0" op-status="0" interval="0" last-rc-change="1789999200" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" />
            <lrm_rsc_op id="r2_monitor_10000" operation="monitor" crm_feature_set="3.20.0" transition-key="3:-1:0:0" call-id="3" rc-code="0" op-status="0" interval="10000" last-rc-change="1789999200" op-digest="4811cef7f7f94e3a35a70be7916cb2fd" />
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <tickets>
      <ticket_state id="site-b" granted="true" last-granted="1789999100" />
    </tickets>
  </status>
</cib>
