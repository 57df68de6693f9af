<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" admin_epoch="0" epoch="4" num_updates="2" have-quorum="1"
     update-client="cibadmin" execution-date="1772417649">
  <configuration>
    <crm_config/>
    <nodes><node id="1" uname="node1"/><node id="2" uname="node2"/></nodes>
    <resources>
      <primitive id="scsi" class="stonith" type="fence_scsi"/>
      <primitive id="db" class="ocf" provider="heartbeat" type="pgsql"/>
    </resources>
    <constraints></constraints>
    <rsc_defaults><meta_attributes id="defaults">
      <nvpair id="stickiness" name="resource-stickiness" value="100"/>
      <nvpair id="threshold" name="migration-threshold" value="3"/>
    </meta_attributes></rsc_defaults>
  </configuration>
  <status>
    <node_state id="1" uname="node1" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="1"><instance_attributes id="status-1">
        <nvpair id="count" name="fail-count-db#monitor_10000" value="3"/>
      </instance_attributes></transient_attributes>
      <lrm id="1"><lrm_resources>
      <lrm_resource id="db">
        <lrm_rsc_op id="db_4" operation="stop" interval="0" call-id="4" rc-code="0" op-status="0" transition-key="1:4:0:0"/>
      </lrm_resource>
      </lrm_resources></lrm>
    </node_state>
    <node_state id="2" uname="node2" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="2"><lrm_resources>
      <lrm_resource id="scsi">
        <lrm_rsc_op id="scsi_1" operation="start" interval="0" call-id="1" rc-code="0" op-status="0" transition-key="1:1:0:0"/>
      </lrm_resource>
      <lrm_resource id="db">
        <lrm_rsc_op id="db_1" operation="monitor" interval="0" call-id="1" rc-code="7" op-status="0" transition-key="1:1:7:0"/>
      </lrm_resource>
      </lrm_resources></lrm>
    </node_state>
  </status>
</cib>
