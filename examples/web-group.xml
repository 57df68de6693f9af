<?xml version="1.0"?>
<!-- Heartbeat 2: a group of three on two nodes that both reach their gateway, ready for `tune`. -->
<cib admin_epoch="0" epoch="1" num_updates="0" have_quorum="true" dc_uuid="nodeA">
  <configuration>
    <crm_config>
      <cluster_property_set id="cib-bootstrap-options">
        <attributes>
          <nvpair id="fencing" name="stonith-enabled" value="true"/>
        </attributes>
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="nodeA" uname="nodeA" type="normal"/>
      <node id="nodeB" uname="nodeB" type="normal"/>
    </nodes>
    <resources>
      <group id="web">
        <primitive id="files" class="ocf" provider="heartbeat" type="Filesystem">
          <operations><op id="files-monitor" name="monitor" interval="10s" timeout="20s"/></operations>
        </primitive>
        <primitive id="address" class="ocf" provider="heartbeat" type="IPaddr2">
          <operations><op id="address-monitor" name="monitor" interval="10s" timeout="20s"/></operations>
        </primitive>
        <primitive id="server" class="ocf" provider="heartbeat" type="apache">
          <operations><op id="server-monitor" name="monitor" interval="10s" timeout="20s"/></operations>
        </primitive>
      </group>
      <clone id="fencing-set" globally_unique="false">
        <primitive id="fencer" class="stonith" type="external/ipmi">
          <operations><op id="fencer-monitor" name="monitor" interval="60s" timeout="20s"/></operations>
        </primitive>
      </clone>
    </resources>
    <constraints/>
  </configuration>
  <status>
    <node_state id="nodeA" uname="nodeA" ha="active" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="nodeA">
        <instance_attributes id="status-nodeA">
          <attributes>
            <nvpair id="status-nodeA-pingd" name="pingd" value="100"/>
          </attributes>
        </instance_attributes>
      </transient_attributes>
      <lrm id="nodeA">
        <lrm_resources>
          <lrm_resource id="files" class="ocf" provider="heartbeat" type="Filesystem">
            <lrm_rsc_op id="files_start_0" operation="start" interval="0" call_id="2" rc_code="0" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="address" class="ocf" provider="heartbeat" type="IPaddr2">
            <lrm_rsc_op id="address_start_0" operation="start" interval="0" call_id="2" rc_code="0" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="server" class="ocf" provider="heartbeat" type="apache">
            <lrm_rsc_op id="server_start_0" operation="start" interval="0" call_id="2" rc_code="0" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="fencer" class="stonith" type="external/ipmi">
            <lrm_rsc_op id="fencer_start_0" operation="start" interval="0" call_id="9" rc_code="0" op_status="0"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="nodeB" uname="nodeB" ha="active" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="nodeB">
        <instance_attributes id="status-nodeB">
          <attributes>
            <nvpair id="status-nodeB-pingd" name="pingd" value="100"/>
          </attributes>
        </instance_attributes>
      </transient_attributes>
      <lrm id="nodeB">
        <lrm_resources>
          <lrm_resource id="files" class="ocf" provider="heartbeat" type="Filesystem">
            <lrm_rsc_op id="files_monitor_0" operation="monitor" interval="0" call_id="1" rc_code="7" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="address" class="ocf" provider="heartbeat" type="IPaddr2">
            <lrm_rsc_op id="address_monitor_0" operation="monitor" interval="0" call_id="1" rc_code="7" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="server" class="ocf" provider="heartbeat" type="apache">
            <lrm_rsc_op id="server_monitor_0" operation="monitor" interval="0" call_id="1" rc_code="7" op_status="0"/>
          </lrm_resource>
          <lrm_resource id="fencer" class="stonith" type="external/ipmi">
            <lrm_rsc_op id="fencer_start_0" operation="start" interval="0" call_id="9" rc_code="0" op_status="0"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
  </status>
</cib>
