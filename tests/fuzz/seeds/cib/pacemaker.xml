<cib validate-with="pacemaker-3.9" crm_feature_set="3.16.1" have-quorum="1"><configuration>
<crm_config><cluster_property_set id="o"><nvpair name="placement-strategy" value="balanced"/><nvpair name="shutdown-lock" value="true"/></cluster_property_set></crm_config>
<nodes><node id="1" uname="A"><utilization id="u"><nvpair name="cpu" value="2"/></utilization></node><node id="2" uname="B"><utilization id-ref="u"/></node><node id="3" uname="C"/></nodes>
<resources><primitive id="f" class="stonith"/><template id="t"><utilization id-ref="u"/></template>
<primitive id="v" template="t" allow-migrate="true"><operations><op name="monitor" interval="10s" on-fail="block"/></operations></primitive>
<group id="g"><primitive id="a"/><primitive id="b" container="v"/></group>
<clone id="m" promotable="true" interleave="true" clone-max="2"><primitive id="d"/></clone>
<clone id="k" globally-unique="true" ordered="true" clone-min="1"><group id="h"><primitive id="e"/></group></clone></resources>
<constraints><rsc_colocation rsc="g" with-rsc="m" with-rsc-role="Promoted" score="INFINITY"/><rsc_colocation rsc="v" with-rsc="k" score="-5"/>
<rsc_order first="k" then="m" then-action="promote"/>
<rsc_order kind="Mandatory"><resource_set require-all="false"><resource_ref id="all"/></resource_set><resource_set><resource_ref id="g"/></resource_set></rsc_order>
<rsc_location rsc-pattern="^(v)$" resource-discovery="exclusive"><rule id="r" score="9"><expression attribute="#uname" operation="ne" value="C"/><date_expression operation="gt" start="2020-W01-1"/></rule></rsc_location></constraints>
<tags><tag id="all"><obj_ref id="k"/><obj_ref id="v"/></tag></tags></configuration>
<status><node_state id="1" in_ccm="true" crmd="online" join="member" expected="member">
<transient_attributes><instance_attributes><nvpair name="master-d" value="5"/><nvpair name="fail-count-a#monitor_10000" value="1"/></instance_attributes></transient_attributes>
<lrm><lrm_resource id="d"><lrm_rsc_op operation="promote" call-id="2" rc-code="0" op-status="0" transition-key="1:2:0:x"/></lrm_resource>
<lrm_resource id="v"><lrm_rsc_op operation="migrate_to" call-id="3" rc-code="0" migrate_source="A" migrate_target="B"/></lrm_resource></lrm></node_state>
<node_state id="2" in_ccm="true" crmd="online" join="member" expected="member"><lrm><lrm_resource id="e:1"><lrm_rsc_op operation="monitor" interval="10000" call-id="1" rc-code="7"/></lrm_resource><lrm_resource id="a" shutdown-lock="9"/></lrm></node_state>
<node_state id="3" in_ccm="true" crmd="online" join="member" expected="member"/></status></cib>
