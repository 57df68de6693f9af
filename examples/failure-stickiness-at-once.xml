<?xml version="1.0"?>
<!-- Heartbeat 2: one failure outweighs preference and stickiness together, so my_rsc moves at once. -->
<cib admin_epoch="0" epoch="1" num_updates="0" have_quorum="true" dc_uuid="nodeA">
  <configuration>
    <crm_config>
      <cluster_property_set id="cib-bootstrap-options">
        <attributes>
          <nvpair id="fencing" name="stonith-enabled" value="true"/>
          <nvpair id="stickiness" name="default-resource-stickiness" value="500"/>
          <nvpair id="failure-cost" name="default-resource-failure-stickiness" value="-1001"/>
        </attributes>
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="nodeA" uname="nodeA" type="normal"/>
      <node id="nodeB" uname="nodeB" type="normal"/>
    </nodes>
    <resources>
      <primitive id="my_rsc" class="ocf" provider="heartbeat" type="Dummy">
        <operations><op id="my_rsc-monitor" name="monitor" interval="10s" timeout="20s"/></operations>
      </primitive>
      <clone id="fencing-set" globally_unique="false">
        <primitive id="fencer" class="stonith" type="external/ipmi">
          <operations><op id="fencer-monitor" name="monitor" interval="60s" timeout="20s"/></operations>
        </primitive>
      </clone>
    </resources>
    <constraints>
      <rsc_location id="on-nodeA" rsc="my_rsc">
        <rule id="on-nodeA-rule" score="1500">
          <expression id="on-nodeA-name" attribute="#uname" operation="eq" value="nodeA"/>
        </rule>
      </rsc_location>
      <rsc_location id="on-nodeB" rsc="my_rsc">
        <rule id="on-nodeB-rule" score="1000">
          <expression id="on-nodeB-name" attribute="#uname" operation="eq" value="nodeB"/>
        </rule>
      </rsc_location>
    </constraints>
  </configuration>
  <status>
    <node_state id="nodeA" uname="nodeA" ha="active" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="nodeA">
        <lrm_resources>
          <lrm_resource id="my_rsc" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="my_rsc_start_0" operation="start" interval="0" call_id="2" rc_code="0" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="fencer" class="stonith" type="external/ipmi">
            <lrm_rsc_op id="fencer_start_0" operation="start" interval="0" call_id="9" rc_code="0" op_status="0"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="nodeB" uname="nodeB" ha="active" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="nodeB">
        <lrm_resources>
          <lrm_resource id="my_rsc" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="my_rsc_monitor_0" operation="monitor" interval="0" call_id="1" rc_code="7" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="fencer" class="stonith" type="external/ipmi">
            <lrm_rsc_op id="fencer_start_0" operation="start" interval="0" call_id="9" rc_code="0" op_status="0"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
  </status>
</cib>
