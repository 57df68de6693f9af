# What `cmake --install` puts where. The agent has a directory of its own, so that it can live beside the
# stock one; the names that the two have in common are links.

option(SHAREDROOT_STOCK_NAMES "Install the agent under the stock agent's names too" ON)
set(SHAREDROOT_DRACUT_DIR lib/dracut/modules.d CACHE STRING "Where dracut finds modules")
set(SHAREDROOT_UDEV_DIR lib/udev/rules.d CACHE STRING "Where udev finds rules")
set(SHAREDROOT_SYSTEMD_DIR lib/systemd/system CACHE STRING "Where systemd finds units")
set(SHAREDROOT_INIT_DIR ${CMAKE_INSTALL_SYSCONFDIR}/rc.d/init.d CACHE STRING "Where SysV init finds scripts")

set(agent_dir ${CMAKE_INSTALL_LIBEXECDIR}/${PROJECT_NAME})
set(hook_dir ${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME})
set(man_dir ${CMAKE_INSTALL_MANDIR}/man8)
set(completion_dir ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
set(module_dir ${SHAREDROOT_DRACUT_DIR}/50scsi-reserve)
set(osr_dir ${CMAKE_INSTALL_SYSCONFDIR}/comoonics/bootimage)

# `--prefix` can still move everything, so scripts learn their paths only then.
install(CODE "
  include([[${CMAKE_CURRENT_LIST_DIR}/InstallSteps.cmake]])
  set(PROJECT_SOURCE_DIR [[${PROJECT_SOURCE_DIR}]])
  set(PROJECT_BINARY_DIR [[${PROJECT_BINARY_DIR}]])
  full_path(SBINDIR [[${CMAKE_INSTALL_SBINDIR}]])
  full_path(AGENTDIR [[${agent_dir}]])
  full_path(HOOKDIR [[${hook_dir}]])
  full_path(UDEVDIR [[${SHAREDROOT_UDEV_DIR}]])")

function(at_install step)
  list(JOIN ARGN "]] [[" arguments)
  install(CODE "${step}([[${arguments}]])")
endfunction()

install(TARGETS scsi_reserve DESTINATION ${CMAKE_INSTALL_SBINDIR})
install(TARGETS fence_scsi DESTINATION ${agent_dir})
install(FILES ${PROJECT_BINARY_DIR}/fence_scsi/fence_scsi.8 DESTINATION ${man_dir} RENAME fence_scsi_sharedroot.8)
install(FILES docs/man/scsi_reserve.8 docs/man/recovery_plan.8 DESTINATION ${man_dir} OPTIONAL)
install(FILES docs/man/scsi_reserve_chroot.8 DESTINATION ${man_dir})
install(FILES scsi_reserve/completion.bash DESTINATION ${completion_dir} RENAME scsi_reserve)
install(FILES sysconfig/cluster DESTINATION ${hook_dir} RENAME cluster.sysconfig)

# Pacemaker finds agents in sbin alone.
at_install(install_link ${agent_dir}/fence_scsi ${CMAKE_INSTALL_SBINDIR}/fence_scsi_sharedroot)
set(other_names fence_mpath fence_scsi_test fence_scsi_check fence_scsi_check_hardreboot
  fence_mpath_check fence_mpath_check_hardreboot)
foreach(name ${other_names})
  at_install(install_link ${agent_dir}/fence_scsi ${agent_dir}/${name})
endforeach()
if(SHAREDROOT_STOCK_NAMES)
  foreach(name fence_scsi ${other_names})
    if(name MATCHES _check)
      at_install(set CHECK ${name})
      at_install(install_text PROGRAM fence_scsi/watchdog-check.in ${CMAKE_INSTALL_DATADIR}/cluster/${name})
    else()
      at_install(install_link ${man_dir}/fence_scsi_sharedroot.8 ${man_dir}/${name}.8)
      at_install(install_link ${agent_dir}/fence_scsi ${CMAKE_INSTALL_SBINDIR}/${name})
    endif()
  endforeach()
  at_install(install_link ${completion_dir}/scsi_reserve ${completion_dir}/fence_scsi)
endif()

at_install(install_text PROGRAM scsi_reserve/scsi_reserve.init.in ${SHAREDROOT_INIT_DIR}/scsi_reserve)
at_install(install_text FILE scsi_reserve/scsi_reserve.service.in ${SHAREDROOT_SYSTEMD_DIR}/scsi_reserve.service)
at_install(install_text FILE scsi_reserve/59-scsi-reserve.rules.in ${SHAREDROOT_UDEV_DIR}/59-scsi-reserve.rules)

install(FILES initrd-hooks/gate.sh DESTINATION ${hook_dir})
at_install(install_text PROGRAM initrd-hooks/scsi_reserve_chroot.in ${CMAKE_INSTALL_SBINDIR}/scsi_reserve_chroot)

install(DIRECTORY initrd-hooks/dracut/50scsi-reserve/ DESTINATION ${module_dir} USE_SOURCE_PERMISSIONS
  PATTERN *.in EXCLUDE)
at_install(install_text PROGRAM initrd-hooks/dracut/50scsi-reserve/module-setup.sh.in ${module_dir}/module-setup.sh)
at_install(install_settings initrd-hooks/dracut/scsi-reserve.conf
  ${CMAKE_INSTALL_SYSCONFDIR}/dracut.conf.d/scsi-reserve.conf)

at_install(install_text FILE initrd-hooks/comoonics/comoonics-steps.sh.in ${hook_dir}/comoonics-steps.sh)
at_install(install_text FILE initrd-hooks/comoonics/scsi-reserve.list.in ${osr_dir}/files.initrd.d/scsi-reserve.list)
at_install(install_text FILE initrd-hooks/comoonics/50-scsi-reserve.sh.in
  ${osr_dir}/post.mkinitrd.d/50-scsi-reserve.sh)
