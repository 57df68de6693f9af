<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" admin_epoch="0" epoch="5" num_updates="4" have-quorum="1"
     update-client="crm_resource" execution-date="1772440200">
  <configuration>
    <crm_config/>
    <nodes><node id="1" uname="node1"/><node id="2" uname="node2"/></nodes>
    <resources>
      <primitive id="scsi" class="stonith" type="fence_scsi"/>
      <primitive id="db" class="ocf" provider="heartbeat" type="pgsql"/>
    </resources>
    <constraints><rsc_location id="cli-prefer-db" rsc="db" node="node1" score="INFINITY"/></constraints>
    <rsc_defaults><meta_attributes id="defaults">
      <nvpair id="stickiness" name="resource-stickiness" value="100"/>
      <nvpair id="threshold" name="migration-threshold" value="3"/>
    </meta_attributes></rsc_defaults>
  </configuration>
  <status>
    <node_state id="1" uname="node1" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="1"><lrm_resources>
      <lrm_resource id="db">
        <lrm_rsc_op id="db_1" operation="monitor" interval="0" call-id="1" rc-code="7" op-status="0" transition-key="1:1:7:0"/>
      </lrm_resource>
      </lrm_resources></lrm>
    </node_state>
    <node_state id="2" uname="node2" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="2"><lrm_resources>
      <lrm_resource id="scsi">
        <lrm_rsc_op id="scsi_1" operation="start" interval="0" call-id="1" rc-code="0" op-status="0" transition-key="1:1:0:0"/>
      </lrm_resource>
      <lrm_resource id="db">
        <lrm_rsc_op id="db_2" operation="start" interval="0" call-id="2" rc-code="0" op-status="0" transition-key="1:2:0:0"/>
      </lrm_resource>
      </lrm_resources></lrm>
    </node_state>
  </status>
</cib>
