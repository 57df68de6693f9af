<?xml version="1.0"?>
<!-- Pacemaker: a web group that needs a database, and a database that node3 may not run. -->
<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" admin_epoch="0" epoch="1" num_updates="0" have-quorum="1" dc-uuid="2">
  <configuration>
    <crm_config/>
    <nodes>
      <node id="1" uname="node1"/>
      <node id="2" uname="node2"/>
      <node id="3" uname="node3"/>
    </nodes>
    <resources>
      <primitive id="scsi" class="stonith" type="fence_scsi"/>
      <primitive id="db" class="ocf" provider="heartbeat" type="pgsql">
        <operations><op id="db-monitor" name="monitor" interval="10s" timeout="20s"/></operations>
      </primitive>
      <group id="web">
        <primitive id="address" class="ocf" provider="heartbeat" type="IPaddr2">
          <operations><op id="address-monitor" name="monitor" interval="10s" timeout="20s"/></operations>
        </primitive>
        <primitive id="server" class="ocf" provider="heartbeat" type="apache">
          <operations><op id="server-monitor" name="monitor" interval="10s" timeout="20s"/></operations>
        </primitive>
      </group>
    </resources>
    <constraints>
      <rsc_location id="db-on-node1" rsc="db" node="node1" score="50"/>
      <rsc_location id="db-off-node3" rsc="db" node="node3" score="-INFINITY"/>
      <rsc_order id="db-then-web" first="db" then="web"/>
    </constraints>
    <rsc_defaults>
      <meta_attributes id="defaults">
        <nvpair id="stickiness" name="resource-stickiness" value="100"/>
        <nvpair id="threshold" name="migration-threshold" value="3"/>
      </meta_attributes>
    </rsc_defaults>
  </configuration>
  <status>
    <node_state id="1" uname="node1" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="1">
        <instance_attributes id="status-1">
          <nvpair id="status-1-pingd" name="pingd" value="100"/>
        </instance_attributes>
      </transient_attributes>
      <lrm id="1">
        <lrm_resources>
          <lrm_resource id="db" class="ocf" provider="heartbeat" type="pgsql">
            <lrm_rsc_op id="db_last_0" operation="start" interval="0" call-id="2" rc-code="0" op-status="0"
                        transition-key="1:1:0:00000000-0000-4000-8000-000000000001" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="2" uname="node2" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="2">
        <instance_attributes id="status-2">
          <nvpair id="status-2-pingd" name="pingd" value="100"/>
        </instance_attributes>
      </transient_attributes>
      <lrm id="2">
        <lrm_resources>
          <lrm_resource id="scsi" class="stonith" type="fence_scsi">
            <lrm_rsc_op id="scsi_last_0" operation="start" interval="0" call-id="2" rc-code="0" op-status="0"
                        transition-key="1:1:0:00000000-0000-4000-8000-000000000001" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="3" uname="node3" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="3">
        <instance_attributes id="status-3">
          <nvpair id="status-3-pingd" name="pingd" value="100"/>
        </instance_attributes>
      </transient_attributes>
      <lrm id="3">
        <lrm_resources>
          <lrm_resource id="address" class="ocf" provider="heartbeat" type="IPaddr2">
            <lrm_rsc_op id="address_last_0" operation="start" interval="0" call-id="2" rc-code="0" op-status="0"
                        transition-key="1:1:0:00000000-0000-4000-8000-000000000001" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="server" class="ocf" provider="heartbeat" type="apache">
            <lrm_rsc_op id="server_last_0" operation="start" interval="0" call-id="2" rc-code="0" op-status="0"
                        transition-key="1:1:0:00000000-0000-4000-8000-000000000001" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
  </status>
</cib>
