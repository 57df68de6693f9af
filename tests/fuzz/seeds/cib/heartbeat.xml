<cib have_quorum="true"><configuration>
<crm_config><cluster_property_set id="o"><attributes><nvpair name="default_resource_failure_stickiness" value="-100"/></attributes></cluster_property_set></crm_config>
<nodes><node id="1" uname="A"/><node id="2" uname="B"/></nodes>
<resources><group id="g" resource_stickiness="500"><primitive id="a"/><primitive id="b" restart_type="restart"/></group><master_slave id="m"><primitive id="d"/></master_slave></resources>
<constraints><rsc_location rsc="g"><rule score_attribute="pingd" boolean_op="or"><expression attribute="pingd" operation="gt" value="0" type="number"/><date_expression operation="date_spec"><date_spec hours="9-16"/></date_expression></rule></rsc_location>
<rsc_colocation from="g" to="m" to_role="master" score="INFINITY"/><rsc_order from="b" to="m" score="0"/></constraints></configuration>
<status><node_state id="1" ha="active" in_ccm="true" crmd="online" join="member" expected="member"/>
<node_state id="2" ha="active" in_ccm="true" crmd="online" join="member" expected="member">
<transient_attributes><instance_attributes><nvpair name="pingd" value="900"/><nvpair name="fail-count-b" value="2"/><nvpair name="master-d:0" value="1"/></instance_attributes></transient_attributes>
<lrm><lrm_resource id="m:d:0"><lrm_rsc_op operation="start" call_id="1" rc_code="0"/></lrm_resource></lrm></node_state></status></cib>
